// node npm/pack.mts ARCHIVES OUT: makes the npm tarballs from a folder of release archives.
// The manifests are written here, so that Cargo.toml is the one place for the version.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import platforms from "./launcher/platforms.json" with { type: "json" };
import tools from "./package.json" with { type: "json" };

type Crate = { name: string; version: string; description: string; license: string; keywords: string[] };

const project = path.dirname(import.meta.dirname);

function run(program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd: project, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
}

function readCrate(): Crate {
  const { packages } = JSON.parse(run("cargo", "metadata", "--no-deps", "--format-version=1"));
  return packages.find((crate: Crate) => crate.name === "robotslint");
}

/** npm refuses a package from a workflow unless it names that workflow's repository. */
function repository() {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env;
  return server && name ? { type: "git", url: `git+${server}/${name}.git` } : undefined;
}

function pack(out: string, manifest: object, addFiles: (folder: string) => void) {
  using folder = fs.mkdtempDisposableSync(path.join(os.tmpdir(), "robotslint-"));
  addFiles(folder.path);
  fs.writeFileSync(path.join(folder.path, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  fs.mkdirSync(out, { recursive: true });
  process.stdout.write(run("npm", "pack", "--loglevel=warn", "--pack-destination", out, folder.path));
}

const [archives, out] = process.argv.slice(2).map((folder) => path.resolve(folder));
if (!archives || !out) {
  console.error("usage: node npm/pack.mts ARCHIVES OUT");
  process.exit(2);
}

const { version, description, license, keywords } = readCrate();
const common = { version, license, repository: repository() };
const optionalDependencies: Record<string, string> = {};

for (const [platform, target] of Object.entries(platforms)) {
  const [system, processor] = platform.split("-");
  // There is no `libc`, since the Linux binaries are static and run on Alpine too.
  const manifest = {
    name: `@robotslint/${platform}`,
    ...common,
    description: `The ${platform} binary of robotslint`,
    os: [system],
    cpu: [processor],
    // Yarn would keep the package in a zip file, where no binary can run.
    preferUnplugged: true,
  };
  const archive = path.join(archives, `robotslint-${target}.tar.gz`);
  pack(path.join(out, "platforms"), manifest, (folder) => run("tar", "-xzf", archive, "-C", folder));
  optionalDependencies[manifest.name] = version;
}

const manifest = {
  name: "robotslint",
  ...common,
  description,
  keywords,
  bin: { robotslint: "robotslint.js" },
  engines: tools.engines,
  optionalDependencies,
};
pack(out, manifest, (folder) => {
  fs.cpSync(path.join(project, "npm/launcher"), folder, { recursive: true });
  fs.copyFileSync(path.join(project, "LICENSE"), path.join(folder, "LICENSE"));
});
