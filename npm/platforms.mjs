/**
 * The Rust target whose binary each platform runs, by Node's names for the system and the CPU.
 * The Linux binaries are static, so they run with glibc and with musl.
 * @type {Record<string, string>}
 */
export const TARGETS = {
  "darwin-arm64": "aarch64-apple-darwin",
  "darwin-x64": "x86_64-apple-darwin",
  "linux-arm64": "aarch64-unknown-linux-musl",
  "linux-x64": "x86_64-unknown-linux-musl",
  "win32-x64": "x86_64-pc-windows-msvc",
};

/** @param {string} platform */
export const packageFor = (platform) => `linkproof-${platform}`;

/** @param {string} platform */
export const programFor = (platform) => (platform.startsWith("win32") ? "linkproof.exe" : "linkproof");
