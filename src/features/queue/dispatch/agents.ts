// The agents, as config.yml and task-dispatcher's manifests and roster describe them.

import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { agentNamed } from "../../../core/config/config.ts";
import { holds } from "../../../core/paths.ts";
import { quoted } from "../../../core/queue/access.ts";
import { type Manifests, manifestSchema, rosterSchema } from "../../../core/queue/manifest.ts";
import { messageOf, must, Refusal } from "../../../core/refusal.ts";
import { validate } from "../../../core/validate.ts";
import type { Context } from "../../../engine/context.ts";
import { readYamlFile } from "../../../engine/home/config-file.ts";
import { expandHome } from "../../../engine/home/locate.ts";
import { ifPresent } from "../../../platform/durable.ts";
import { isDirectory, realDirectory } from "../../../platform/paths.ts";
import type { Dispatcher } from "./dispatcher.ts";

/** A relative path starts at the home, where config.yml lies. */
const pathOf = ({ home }: Context, written: string) => resolve(home.path, expandHome(written));

/** task-dispatcher's own paths hold only for its own queue. */
function settingPath(context: Context, given: string | undefined, usual: string): string | undefined {
  const isUsualQueue =
    realDirectory(context.home.queue) === realDirectory(pathOf(context, "~/.claude/task-queue"));
  const written = given || (isUsualQueue ? usual : undefined);
  return written && pathOf(context, written);
}

const isManifestName = (name: string) => /^[^.].*\.yml$/.test(name) && name !== "example-manifest.yml";

/** A key in config.yml wins over the same key in a manifest. */
export async function readManifests({ context, complain }: Dispatcher): Promise<Manifests> {
  const { dispatcher, agents } = context.config();
  const folder = settingPath(context, dispatcher.manifests, "~/.claude/manifests");
  const names = folder ? ifPresent(() => readdirSync(folder)) : [];
  if (!names && dispatcher.manifests)
    await complain(`dispatcher.manifests names ${folder}, which does not exist.`);
  const manifests: Manifests = new Map();
  for (const file of (names ?? []).filter(isManifestName).sort()) {
    const path = join(folder ?? "", file);
    try {
      const { agent_type, name, ...manifest } = must(validate(manifestSchema, readYamlFile(path), path));
      const agent = agent_type || name;
      if (agent && !manifests.has(agent)) manifests.set(agent, manifest);
    } catch (error) {
      await complain(`Skipped a manifest. ${messageOf(error)}`);
    }
  }
  for (const [name, agent] of Object.entries(agents))
    manifests.set(name, { ...manifests.get(name), ...agent });
  return manifests;
}

function rosterEntry(context: Context, agent: string) {
  const given = context.config().dispatcher.roster ?? process.env.AGENT_LAUNCH_POLICY;
  const path = settingPath(context, given, "~/scripts/agent-launch.yml");
  if (!path || !existsSync(path)) return undefined;
  return new Map(Object.entries(must(validate(rosterSchema, readYamlFile(path), path)))).get(agent);
}

/** Where the agent is launched. Throws the reason why it cannot be. */
export function projectDirOf(context: Context, agent: string): string {
  const cannot = (cause: string) =>
    new Refusal("blocked", `Agent ${quoted(agent)} cannot be launched: ${cause}`);
  const entry = rosterEntry(context, agent);
  if (entry?.run_as_user) throw cannot("the roster runs it as another user. Start it by hand.");
  const configured = agentNamed(context.config(), agent)?.project_dir;
  const written = configured ?? entry?.project_dir;
  if (!written) throw cannot("it is not in the roster. Give it a project_dir under agents in config.yml.");
  const directory = realDirectory(pathOf(context, written));
  if (!configured && !holds(realDirectory(pathOf(context, "~/.claude/projects")), directory))
    throw cannot(`the roster's ${directory} is not under ~/.claude/projects. Name it in config.yml instead.`);
  if (isDirectory(directory)) return directory;
  throw cannot(`its project_dir ${directory} is not a directory. Create it.`);
}
