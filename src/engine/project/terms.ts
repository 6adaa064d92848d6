// Gathers the sources of a new task's terms: config.yml, the repository's files, or the task that delegates it.
import { type Caller, mayUse } from "../../core/config/caller.ts";
import { uuidOf } from "../../core/ids.ts";
import { sourcesFromParent, withinRoot } from "../../core/project/kept.ts";
import { looseningProblem } from "../../core/project/loosening.ts";
import { type Resolved, resolveTerms } from "../../core/project/resolve.ts";
import type { Source } from "../../core/project/sources.ts";
import { invalid, must, Refusal, refuse } from "../../core/refusal.ts";
import { delegatedInSandbox } from "../../core/sandbox/delegation.ts";
import type { Asked } from "../../core/task/input.ts";
import { realDirectory } from "../../platform/paths.ts";
import type { ProjectFile } from "../../workspace/project-files.ts";
import type { Context } from "../context.ts";
import { ask, UNREACHABLE } from "../machines/ask.ts";
import { findDirectory, homesToAsk } from "./find-directory.ts";
import { onlyBackend } from "./only-backend.ts";
import { safeguardsIn, sourceOf } from "./parse.ts";
import { remoteSources } from "./remote.ts";
import { isTrusted, untrusted } from "./trust.ts";

/** A submit's arguments as they are compared: each dependency once, and the directory by its real path. */
export function askedOf(fields: Omit<Asked, "cwd"> & { cwd?: string }): Asked {
  const depends_on = [...new Map(fields.depends_on.map((name) => [uuidOf(name), name])).values()];
  if (fields.backend && fields.target_agent) throw invalid("Give backend or target_agent, not both.");
  if (!fields.repo) return { ...fields, depends_on, cwd: realDirectory(fields.cwd ?? ".") };
  if (fields.cwd) throw invalid("Give repo or cwd, not both.");
  return { ...fields, depends_on, cwd: ".", isolation: "worktree" };
}

interface Place {
  sources: Source[];
  within?: string;
  /** No machine could reach the repository. */
  isUnread?: boolean;
  notice?: string;
}

function defaultsOf(context: Context): Source[] {
  const terms = context.config().defaults;
  return Object.keys(terms).length > 0 ? [{ name: "config.yml", terms }] : [];
}

const parentOf = async ({ store }: Context, { parent }: Caller) => (parent ? store.get(parent) : undefined);

async function delegated(context: Context, caller: Caller, place: string): Promise<Source[]> {
  const parent = await parentOf(context, caller);
  return parent ? sourcesFromParent(parent, place) : [];
}

async function trustedSources(context: Context, files: ProjectFile[], repository: string): Promise<Source[]> {
  const [first] = files;
  if (first && !(await isTrusted(context, repository)))
    throw untrusted(first.path, "`taskyard trust` in that repository");
  return files.map((file) => sourceOf(file));
}

async function inDirectory(context: Context, caller: Caller, { cwd, project }: Asked): Promise<Place> {
  const { home, repository, cwd: real } = await findDirectory(context, cwd);
  const found = await ask(context, home, "projectFiles", { cwd: real, repository });
  if (found === UNREACHABLE)
    throw new Refusal("blocked", `The runner that has ${cwd} went out of contact. Submit again.`);
  const { files, trustedAs } = found;
  const within = withinRoot(repository, real);
  if (caller.depth !== undefined) {
    const kept = await delegated(context, caller, repository ?? real);
    return { within, sources: [...files.flatMap(safeguardsIn), ...kept] };
  }
  if (project === false) return { within, sources: files.flatMap(safeguardsIn) };
  return { within, sources: await trustedSources(context, files, trustedAs) };
}

async function inRemote(context: Context, caller: Caller, asked: Asked): Promise<Place> {
  const { repo: url = "", base = context.config().defaults.base } = asked;
  if (!base) throw invalid("repo needs base: the branch that the work starts from and merges into.");
  if (caller.depth !== undefined) return { within: ".", sources: await delegated(context, caller, url) };
  for (const home of await homesToAsk(context)) {
    const found = await ask(context, home, "projectOnBranch", { url, base });
    if (found !== UNREACHABLE && "files" in found)
      return { within: ".", ...(await remoteSources(context, asked, found.files)) };
  }
  return { within: ".", sources: [], isUnread: true };
}

/**
 * The function that it returns gives a task's terms, or throws the refusal. However many tasks that is called for,
 * each directory's files are read once.
 */
export function termsResolver(context: Context, caller: Caller): (asked: Asked) => Promise<Resolved> {
  const places = new Map<string, Promise<Place>>();
  let installed: Promise<Source> | undefined;

  async function placeOf(asked: Asked): Promise<Place> {
    // A token with no grant can cause no command to run, and learns nothing of the server's files.
    if (caller.grants?.length === 0) return { sources: [] };
    const key = JSON.stringify([asked.cwd, asked.repo, asked.repo && asked.base, asked.project === false]);
    const place = places.get(key) ?? (asked.repo ? inRemote : inDirectory)(context, caller, asked);
    places.set(key, place);
    const found = await place;
    return { ...found, sources: [...defaultsOf(context), ...found.sources] };
  }

  return async (given) => {
    const asked = caller.isSandboxed
      ? must(delegatedInSandbox(given, caller, await parentOf(context, caller)))
      : given;
    const { within, sources, isUnread, notice } = await placeOf(asked);
    if (!asked.backend && !asked.target_agent && !sources.some(({ terms }) => terms.backend)) {
      if (caller.grants?.length === 0)
        throw invalid("target_agent is required: a teammate, a role or 'any'.");
      installed ??= onlyBackend(context);
      sources.unshift(await installed);
    }
    const resolved = must(resolveTerms(asked, { sources, within, grants: caller.grants }));
    const { input, inherited } = resolved;
    refuse(looseningProblem(caller, asked, inherited));
    refuse(mayUse(caller, { ...input, cwd: undefined }));
    if (!isUnread) return { ...resolved, notice: resolved.notice ?? (input.sandbox ? undefined : notice) };
    const { name, kind, grants } = caller;
    const unread = { asked, by: { name, kind, grants } };
    return { ...resolved, project: { sources, origins: {}, ...resolved.project, unread } };
  };
}
