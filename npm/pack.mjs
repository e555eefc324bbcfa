// Packs the launcher, and a package for each platform that has a binary.
//
//     node npm/pack.mjs BINARIES OUT
//
// BINARIES has a folder for each Rust target, such as `x86_64-apple-darwin/linkproof`.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";

import { TARGETS, packageFor, programFor } from "./platforms.mjs";

const repository = path.join(import.meta.dirname, "..");
const LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"].map((name) => path.join(repository, name));

/** What every package takes from Cargo.toml. */
function crateFacts() {
  const arguments_ = ["metadata", "--no-deps", "--offline", "--format-version=1"];
  const [crate] = JSON.parse(execFileSync("cargo", arguments_, { cwd: repository, encoding: "utf8" })).packages;
  return { version: crate.version, description: crate.description, license: crate.license, keywords: crate.keywords };
}

/**
 * @param {string} out the folder for the tarball
 * @param {object} manifest
 * @param {string} program the one file that is executable
 * @param {string[]} otherFiles
 */
function pack(out, manifest, program, otherFiles = []) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "linkproof-npm-"));
  try {
    for (const file of [program, ...otherFiles, ...LICENCES]) fs.copyFileSync(file, path.join(folder, path.basename(file)));
    fs.chmodSync(path.join(folder, path.basename(program)), 0o755);
    fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination", path.resolve(out)], { cwd: folder, stdio: "inherit" });
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

/** @type {(binaries: string, out: string) => void} */
function packAll(binaries, out) {
  /** @param {string} platform */
  const binaryFor = (platform) => path.join(binaries, TARGETS[platform], programFor(platform));
  const platforms = Object.keys(TARGETS).filter((platform) => fs.existsSync(binaryFor(platform)));
  if (platforms.length === 0) throw new Error(`${binaries} has no binary, such as ${binaryFor("linux-x64")}`);
  const facts = crateFacts();
  fs.mkdirSync(out, { recursive: true });
  for (const platform of platforms) {
    const [system, cpu] = platform.split("-");
    // `preferUnplugged` has Yarn keep the binary as a file, not inside a zip archive.
    pack(out, { name: packageFor(platform), ...facts, os: [system], cpu: [cpu], preferUnplugged: true }, binaryFor(platform));
  }
  const launcher = {
    name: "linkproof",
    ...facts,
    bin: { linkproof: "linkproof.mjs" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(platforms.map((platform) => [packageFor(platform), facts.version])),
  };
  const [program, ...otherFiles] = ["npm/linkproof.mjs", "npm/platforms.mjs", "README.md"].map((name) => path.join(repository, name));
  pack(out, launcher, program, otherFiles);
}

const [binaries, out] = process.argv.slice(2);
if (!out) throw new Error("usage: node npm/pack.mjs BINARIES OUT");
packAll(binaries, out);
