#!/usr/bin/env node
// Runs the binary from the package that npm installed for this platform.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import process from "node:process";

import { TARGETS, packageFor, programFor } from "./platforms.mjs";

/** linkproof's own status for a check that could not be done. Status 1 would mean broken links. */
const NOT_CHECKED = 2;
const CLEAN_UP_MS = 2000;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(NOT_CHECKED);
}

function findProgram() {
  const platform = `${process.platform}-${process.arch}`;
  if (!(platform in TARGETS)) fail(`npm has no linkproof for ${platform}; install it with cargo`);
  try {
    return createRequire(import.meta.url).resolve(`${packageFor(platform)}/${programFor(platform)}`);
  } catch {
    fail(`the package ${packageFor(platform)} is missing; install again on this machine, without --omit=optional`);
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
// A terminal sends Ctrl-C to the program too, and a second one at once would cut its clean-up short.
process.on("SIGINT", () => setTimeout(() => child.kill("SIGINT"), CLEAN_UP_MS).unref());
process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));
child.on("error", (error) => fail(`cannot start linkproof: ${error.message}`));
child.on("exit", (status, signal) => {
  process.exitCode = status ?? NOT_CHECKED;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});
