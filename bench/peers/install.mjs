import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { MissingTool } from "../lib/figures.mjs";
import { onPath } from "../lib/processes.mjs";
import { ROOT } from "../lib/source.mjs";

const PEERS = resolve(process.env.TASKYARD_PEERS || join(ROOT, ".tools/peers"));

function installed(name, version, commandFor) {
  const prefix = join(PEERS, `${name}-${version}`);
  const stamp = join(prefix, "installed");
  if (existsSync(stamp)) return prefix;
  const [command, ...args] = commandFor(prefix);
  if (!onPath(command)) throw new MissingTool(`installing ${name} needs ${command} on the PATH.`);
  console.error(`Installing ${name} ${version} into ${prefix}`);
  if (spawnSync(command, args, { stdio: ["ignore", 2, 2] }).status !== 0)
    throw new Error(`${command} could not install ${name} ${version}. Its own message is above.`);
  writeFileSync(stamp, "");
  return prefix;
}

/** The package's folder. */
export function fromNpm(name, version) {
  const install = ["npm", "install", "--ignore-scripts", "--no-audit", "--loglevel=error"];
  const prefix = installed(name, version, (path) => [...install, "--prefix", path, `${name}@${version}`]);
  return join(prefix, "node_modules", name);
}

/** The folder of its programs. */
export function fromCondaForge(name, version) {
  const create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge"];
  const prefix = installed(name, version, (path) => [...create, "--prefix", path, `${name}=${version}`]);
  return join(prefix, "bin");
}
