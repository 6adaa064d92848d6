// A linked worktree shares its config, hooks, refs and stash with the user's repository.
// They are noted before a run and compared after it, and what the run changed is told.

import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../core/digest.ts";
import { relative } from "../../core/paths.ts";
import { listed } from "../../core/verdict/judge.ts";
import { ifPresent, readJson, writeDurably } from "../../platform/durable.ts";
import { fields, git, tryGit } from "../git.ts";
import { gitDirectories } from "../git-files.ts";
import { isCheckout } from "../repository.ts";
import type { InWorktree, Workplace } from "../workplace.ts";
import { statIfPresent } from "./files.ts";
import { type GitCommand, readTrace, traceFile } from "./git-trace.ts";

/** One sentence each, over all the task's runs. */
export interface SharedChanges {
  harmful: string[];
  /** Something was added that is in nobody's way: a branch, a tag, an entry of the stash. */
  harmless: string[];
}

interface SharedState {
  config: string;
  /** A digest of each hook, and of each file that changes how git reads the repository. */
  files: Record<string, string>;
  refs: string;
  stash: string[];
}

const WATCHED_FILES = ["info/exclude", "info/attributes", "info/grafts", "objects/info/alternates"];
/** Git LFS writes these whenever it runs. */
const LFS_HOOK = /^#!\/bin\/sh\ncommand -v git-lfs [^\n]*\ngit lfs [\w-]+ "\$@"\n?$/;
const WRITES_REFS = [
  "branch",
  "tag",
  "update-ref",
  "checkout",
  "switch",
  "push",
  "fetch",
  "worktree",
  "notes",
  "replace",
  "rebase",
];
const WRITES_CHECKOUT =
  /^(add|am|apply|checkout|cherry-pick|clean|commit|merge|mv|pull|rebase|reset|restore|revert|rm|stash|switch|update-index)$/;
const WRITES_CONFIG = ["config", "remote", "lfs", "maintenance"];

const beforeFile = ({ ledger }: Workplace) => join(ledger, "shared-before.json");
const changesFile = ({ ledger }: Workplace) => join(ledger, "shared-changes.json");

const textOf = (file: string) => ifPresent(() => readFileSync(file, "utf8")) ?? "";

function watchedFiles(common: string): Record<string, string> {
  const hooks = (ifPresent(() => readdirSync(join(common, "hooks"))) ?? []).map((name) => `hooks/${name}`);
  const files = [...hooks, ...WATCHED_FILES].flatMap((name) => {
    const stat = statIfPresent(join(common, name));
    const text = stat?.isFile() ? textOf(join(common, name)) : String(stat?.ctimeMs);
    return !stat || name.endsWith(".sample") || LFS_HOOK.test(text) ? [] : [[name, digest(text, stat.mode)]];
  });
  return Object.fromEntries(files);
}

const listRefs = (repository: string) =>
  git(repository, ["for-each-ref", "--format=%(refname) %(objectname)"]);
const stashOf = (common: string) =>
  textOf(join(common, "logs/refs/stash"))
    .split("\n")
    .flatMap((line) => line.split(" ")[1] ?? []);

/** Before a run. */
export async function noteSharedState(place: InWorktree): Promise<void> {
  const { common } = gitDirectories(place.repository);
  const state: SharedState = {
    config: textOf(join(common, "config")),
    files: watchedFiles(common),
    refs: await listRefs(place.repository),
    stash: stashOf(common),
  };
  writeFileSync(beforeFile(place), JSON.stringify(state), { mode: 0o600 });
}

async function settingsIn(root: string, text: string): Promise<Map<string, string[]>> {
  const settings = new Map<string, string[]>();
  for (const entry of fields(await git(root, ["config", "--file", "-", "--list", "-z"], { input: text }))) {
    const [key = "", ...value] = entry.split("\n");
    settings.set(key, [...(settings.get(key) ?? []), value.length ? value.join("\n") : "true"]);
  }
  return settings;
}

const changedKeys = <T>(before: Map<string, T>, now: Map<string, T>): string[] =>
  [...new Set([...before.keys(), ...now.keys()])].filter(
    (key) => JSON.stringify(before.get(key)) !== JSON.stringify(now.get(key)),
  );

/** `remote.origin.url` is also named by `remote.origin`, and by `origin`. */
function namesKey({ name, args }: GitCommand, key: string): boolean {
  const section = key.slice(0, key.lastIndexOf("."));
  const names = [key, section, ...(name === "remote" ? [section.replace(/^remote\./, "")] : [])];
  const isReading = args.some((arg) => /^(--get|get|--list|list|-l$)/.test(arg));
  const isBareRead =
    name === "config" &&
    args.filter((arg) => !arg.startsWith("--") || /unset|section/.test(arg)).at(-2) === "config";
  if (!WRITES_CONFIG.includes(name) || isReading || isBareRead) return false;
  return args.some((arg) => names.some((one) => one.toLowerCase() === arg.toLowerCase()));
}

/** Puts back the settings that the run is known to have changed. Values are never told: they may hold a token. */
async function compareConfig(place: InWorktree, text: string, commands: GitCommand[]): Promise<string[]> {
  const { repository, worktree } = place;
  const file = join(gitDirectories(repository).common, "config");
  if (textOf(file) === text) return [];
  const [before, now] = [await settingsIn("/", text), await settingsIn("/", textOf(file))];
  const changed = changedKeys(before, now).filter((key) => !/^(branch|lfs)\./.test(key));
  const isOurs = (key: string) =>
    commands.some((command) => namesKey(command, key)) ||
    now.get(key)?.some((value) => value.includes(worktree.path));
  const restored = changed.filter(isOurs);
  for (const key of restored) {
    await tryGit("/", ["config", "--file", file, "--unset-all", key]);
    for (const value of before.get(key) ?? [])
      await git("/", ["config", "--file", file, "--add", key, value]);
  }
  // Whoever asks where the shared directory is can edit the file without git.
  const hasAsked = commands.some(
    ({ args }) => args.includes("--git-common-dir") || args.includes("--git-path"),
  );
  const others = hasAsked ? changed.filter((key) => !isOurs(key) && !key.startsWith("remote.")) : [];
  return [
    ...(restored.length ? [`The run changed your git config, which was put back: ${listed(restored)}.`] : []),
    ...(others.length ? [`Your git config changed during the run: ${listed(others)}.`] : []),
  ];
}

function namesRef({ name, args }: GitCommand, ref: string): boolean {
  const short = ref.replace(/^refs\/[^/]+\//, "");
  if (name === "notes" || name === "replace") return ref.startsWith(`refs/${name}/`);
  // To start from a branch, or to rebase onto one, leaves it alone.
  const words = args.slice(args.indexOf(name) + 1).filter((arg) => !arg.startsWith("-"));
  if (name === "push" || name === "fetch")
    return words.some((word) => [`:${short}`, `:${ref}`].some((end) => word.endsWith(end)));
  const hasManyTargets =
    name === "tag" || name === "worktree" || args.some((arg) => /^-[dDmM]$|^--(delete|move)$/.test(arg));
  const isForced =
    !["checkout", "switch", "rebase"].includes(name) || args.some((arg) => /^-[bBcC]$/.test(arg));
  return (
    isForced && (hasManyTargets ? words : words.slice(0, 1)).some((word) => word === short || word === ref)
  );
}

async function compareRefs(place: InWorktree, refs: string, commands: GitCommand[]): Promise<SharedChanges> {
  const writing = commands.filter(({ name }) => WRITES_REFS.includes(name));
  if (!writing.length) return { harmful: [], harmless: [] };
  const parse = (text: string) =>
    new Map(text.split("\n").map((line) => line.split(" ") as [string, string]));
  const [before, now] = [parse(refs), parse(await listRefs(place.repository))];
  // Each commit that was made in the worktree, on whichever branch.
  const made = textOf(join(gitDirectories(place.worktree.path).own, "logs/HEAD"))
    .split("\n")
    .flatMap((line) =>
      /\t(commit|merge|reset|rebase|cherry-pick|revert|pull)/.test(line) ? [line.split(" ")[1]] : [],
    );
  const hasVisited = (ref: string) =>
    writing.some(({ args }) => args.includes(ref.replace("refs/heads/", "")));
  const changed = changedKeys(before, now).filter(
    (ref) =>
      !/^refs\/(remotes|taskyard|stash)\b/.test(ref) &&
      ref !== `refs/heads/${place.worktree.branch}` &&
      (writing.some((command) => namesRef(command, ref)) || (hasVisited(ref) && made.includes(now.get(ref)))),
  );
  const added = changed.filter((ref) => !before.has(ref) && !ref.startsWith("refs/replace/"));
  const told = (ref: string) =>
    `The run ${now.has(ref) ? "moved" : "deleted"} ${ref} in your repository. It was at ${before.get(ref)?.slice(0, 12) ?? "nothing"}.`;
  return {
    harmful: changed.filter((ref) => !added.includes(ref)).map(told),
    harmless: added.length ? [`The run left in your repository: ${listed(added)}.`] : [],
  };
}

function compareStash(common: string, before: string[], commands: GitCommand[]): SharedChanges {
  const uses = (...words: string[]) =>
    commands.some(
      ({ name, args }) => name === "stash" && (!words.length || words.some((word) => args.includes(word))),
    );
  const now = stashOf(common);
  const lost = uses("pop", "drop", "clear", "branch") ? before.filter((id) => !now.includes(id)) : [];
  const hasLeft = uses() && now.some((id) => !before.includes(id));
  return {
    harmful: lost.map(
      (id) => `The run took an entry off your stash. \`git stash store ${id.slice(0, 12)}\` puts it back.`,
    ),
    harmless: hasLeft ? ["The run left an entry on your stash."] : [],
  };
}

/** The git commands that the run gave in the user's own checkout, to change its files or its branch. */
async function compareCheckout(
  { repository }: InWorktree,
  refs: string,
  commands: GitCommand[],
): Promise<string[]> {
  const onlyLooks = (args: string[]) => args.some((arg) => /^(list|show|--check|--dry-run)$/.test(arg));
  const given = commands.filter(
    ({ name, args, checkout }) => checkout === repository && WRITES_CHECKOUT.test(name) && !onlyLooks(args),
  );
  if (given.length === 0) return [];
  const branch = (await tryGit(repository, ["symbolic-ref", "--quiet", "HEAD"])).output.trim();
  const old = refs
    .split("\n")
    .find((line) => line.startsWith(`${branch} `))
    ?.split(" ")[1];
  const moved = old
    ? fields((await tryGit(repository, ["diff-tree", "-r", "-z", "--name-only", old, "HEAD"])).output)
    : [];
  const names = [...new Set(given.map(({ name }) => `\`git ${name}\``))].join(", ");
  return [
    `The run used ${names} in your own checkout${moved.length ? `, whose branch changed in ${listed(moved)}` : ""}.`,
  ];
}

/** After a run. Does nothing a second time. */
export async function compareSharedState(place: InWorktree): Promise<void> {
  const text = textOf(beforeFile(place));
  if (!text.endsWith("}")) return;
  const before: SharedState = JSON.parse(text);
  const { common } = gitDirectories(place.repository);
  // A test suite's own repositories are none of the user's.
  const commands = (await readTrace(traceFile(place))).filter(({ checkout, args }) =>
    checkout
      ? isCheckout(checkout) && gitDirectories(checkout).common === common
      : args.some((arg) => arg.includes(common)),
  );
  const files = changedKeys(
    new Map(Object.entries(before.files)),
    new Map(Object.entries(watchedFiles(common))),
  );
  const named = files.map((name) => relative(place.repository, join(common, name)));
  const found = [
    sharedChanges(place),
    { harmful: await compareCheckout(place, before.refs, commands), harmless: [] },
    { harmful: await compareConfig(place, before.config, commands), harmless: [] },
    {
      harmful: files.length ? [`Your git directory changed during the run: ${listed(named)}.`] : [],
      harmless: [],
    },
    await compareRefs(place, before.refs, commands),
    compareStash(common, before.stash, commands),
  ];
  const all = (kind: keyof SharedChanges) => [...new Set(found.flatMap((changes) => changes[kind]))];
  const changes: SharedChanges = { harmful: all("harmful"), harmless: all("harmless") };
  if (changes.harmful.length + changes.harmless.length)
    writeDurably(changesFile(place), JSON.stringify(changes));
  for (const file of [beforeFile(place), traceFile(place)]) rmSync(file, { force: true });
}

export const sharedChanges = (place: Workplace): SharedChanges =>
  readJson<SharedChanges>(changesFile(place)) ?? { harmful: [], harmless: [] };
