// A commit that differs from another in a few files. It needs no index, so a large tree costs no more than a small one.
import { type Point, STAND_IN } from "../changes/history.ts";
import { type GitOptions, git, quoted } from "../git.ts";
import type { Entry } from "../status.ts";

/** Git wants a branch to build on. It is reset before the end, and so never made. */
const BRANCH = "refs/taskyard/amended";
const SETTINGS = ["core.ignoreCase=false", "core.fsync=none"];

/** Of two entries for one path, the later counts. With no `parent`, they are all that it holds. */
export async function amend(
  root: string,
  parent: string | undefined,
  entries: [path: string, Entry][],
  objects: GitOptions,
): Promise<Point> {
  const files = [...new Map(entries)];
  const script = [
    `commit ${BRANCH}`,
    "mark :1",
    `committer ${STAND_IN.name} <${STAND_IN.email}> now`,
    "data <<END\nCross-check\nEND",
    ...(parent ? [`from ${parent}`] : []),
    // First, since a folder may come where a file goes.
    ...files.flatMap(([path, entry]) => (entry ? [] : `D ${quoted(path)}`)),
    ...files.flatMap(([path, entry]) => (entry ? `M ${entry} ${quoted(path)}` : [])),
    'ls ""\n',
    "get-mark :1",
    `reset ${BRANCH}\n`,
  ];
  const options = { ...objects, settings: SETTINGS, input: script.join("\n") };
  const answer = await git(root, ["fast-import", "--quiet", "--date-format=now"], options);
  const [, tree, commit] = /^040000 tree (\w+)\t.*\n(\w+)$/.exec(answer) ?? [];
  if (!tree || !commit) throw new Error(`git fast-import made no commit in ${root}: ${answer}`);
  return { commit, tree };
}
