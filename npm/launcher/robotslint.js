#!/usr/bin/env node
// Runs the binary of this platform's package, and ends as the binary ends.
"use strict";

const { spawnSync } = require("node:child_process");
const platforms = require("./platforms.json");

/**
 * Exits with robotslint's code for "could not check". An uncaught error would give 1, which means findings.
 * @param {string} message
 * @param {string} help
 * @returns {never}
 */
function giveUp(message, help) {
  console.error(`error: ${message}\nhelp: ${help}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  const platform = `${process.platform}-${process.arch}`;
  if (!(platform in platforms)) {
    giveUp(
      `robotslint has no npm package for ${platform}, only for ${Object.keys(platforms).join(", ")}`,
      "build it from source with `cargo install`",
    );
  }
  const name = `@robotslint/${platform}`;
  try {
    return require.resolve(`${name}/robotslint${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return giveUp(
      `the package ${name}, which holds robotslint's binary, is not installed`,
      "install again without `--omit=optional`; if node_modules or the lockfile comes from another platform, " +
        "delete it first",
    );
  }
}

const binary = findBinary();
const args = process.argv.slice(2);

try {
  // The binary becomes this process, so signals and the exit code need no forwarding.
  if (process.platform !== "win32") process.execve?.(binary, [binary, ...args]);

  // Windows cannot replace a process, but there Node's children end when it does.
  const { error, status } = spawnSync(binary, args, { stdio: "inherit" });
  if (error) throw error;
  process.exitCode = status ?? 2;
} catch (error) {
  const { message } = /** @type {Error} */ (error);
  giveUp(`cannot run robotslint: ${message}`, "delete node_modules and install again");
}
