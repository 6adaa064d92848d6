// Puts a plan's branch, or a task's accepted work, on a remote branch for a pull request.
import { Refusal } from "../../core/refusal.ts";
import { askGit, git, isAncestor, objectAt, tipOf } from "../git.ts";
import { fetchInto, ORIGIN } from "../remote.ts";
import type { InWorktree, Shell } from "../workplace.ts";
import type { Candidate } from "./candidate.ts";
import { fetchWorks, stackFor } from "./merge.ts";
import { pushCommit, remoteTip, runPrePush, TRANSFER } from "./push.ts";

export interface Publication {
  candidate: Candidate;
  /** Default: where git would push the base. */
  remote?: string;
}

export interface Published {
  remote: string;
  url: string;
  /** With several, the pull request may be meant for another repository than the one that has the branch. */
  hasOtherRemotes: boolean;
  branch: string;
  commit: string;
  subject: string;
  /** False where the remote had it already. */
  pushed: boolean;
  notices: string[];
}

/** A task's commits are made anew each time. These are those of ours that the remote may hold. */
const lastMade = (branch: string) => `refs/taskyard/made/${branch}`;
const lastPushed = (branch: string) => `refs/taskyard/pushed/${branch}`;

async function chooseRemote({ repository, worktree }: InWorktree, remotes: string[], asked?: string) {
  const settings = [
    `branch.${worktree.base}.pushRemote`,
    "remote.pushDefault",
    `branch.${worktree.base}.remote`,
  ];
  const usual = await Promise.all(settings.map((key) => askGit(repository, ["config", "--get", key])));
  const wanted = asked ? [asked] : [...usual, ORIGIN, remotes.length === 1 && remotes[0]];
  const remote = remotes.find((name) => name === wanted.find((one) => one && remotes.includes(one)));
  if (remote) return remote;
  const choice =
    remotes.length > 0 ? `Give one of ${remotes.join(", ")} as --remote` : "Add one with `git remote add`";
  throw new Refusal("blocked", `${repository} has no remote ${asked ?? ORIGIN}. ${choice}.`);
}

/** What the remote's branch holds, with its commits at hand. */
async function fetchedTip(repository: string, remote: string, branch: string): Promise<string | undefined> {
  const tip = await remoteTip(repository, remote, branch);
  if (tip && !(await objectAt(repository, `${tip}^{commit}`)))
    await git(
      repository,
      ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", remote, `refs/heads/${branch}`],
      TRANSFER,
    );
  return tip;
}

/** On the commit that the work was checked on, so that the pull request holds exactly what was accepted. */
async function taskCommit(
  candidate: Candidate,
  baseTip: string,
  branch: string,
  shell: Shell,
): Promise<string> {
  const { repository } = candidate.work.place;
  const fork = (await askGit(repository, ["merge-base", baseTip, candidate.work.commit])) ?? baseTip;
  const stacked = await stackFor(candidate, fork, shell);
  if (!("commit" in stacked)) throw new Refusal(stacked.code, `Nothing was pushed: ${stacked.error}`);
  const contentOf = (commit: string) => git(repository, ["log", "--format=%T %B", `${fork}..${commit}`]);
  const earlier = await objectAt(repository, lastMade(branch));
  return earlier && (await contentOf(earlier)) === (await contentOf(stacked.commit))
    ? earlier
    : stacked.commit;
}

async function unsharedBase(
  place: InWorktree,
  remote: string,
  baseTip: string,
  commit: string,
): Promise<string[]> {
  const { repository, worktree } = place;
  const shared = await fetchedTip(repository, remote, worktree.base);
  if (!shared) return [`${remote} has no branch ${worktree.base}.`];
  const fork = await askGit(repository, ["merge-base", baseTip, commit]);
  if (!fork || (await isAncestor(repository, fork, shared))) return [];
  return [
    `It also holds commits of your ${worktree.base} that ${remote} lacks. Push that branch, and they drop out.`,
  ];
}

export async function publish({ candidate, remote: asked }: Publication, shell: Shell): Promise<Published> {
  const { place, isBranch, id } = candidate.work;
  const { repository, worktree } = place;
  if (worktree.remote) await fetchInto(place);
  await fetchWorks([candidate]);
  const remotes = (await git(repository, ["remote"])).split("\n").filter(Boolean);
  const remote = await chooseRemote(place, remotes, asked);
  // The runs of a task with `repo` travel on its own branch there, accepted or not.
  const branch = worktree.remote && !isBranch ? `${worktree.branch}+pr` : worktree.branch;
  const baseTip = await tipOf(repository, worktree.base);
  const commit =
    baseTip && (await (isBranch ? tipOf(repository, branch) : taskCommit(candidate, baseTip, branch, shell)));
  if (!baseTip || !commit)
    throw new Refusal(
      "blocked",
      `The branch ${baseTip ? branch : worktree.base} is gone from ${repository}. Restore it.`,
    );
  if (await isAncestor(repository, commit, baseTip))
    throw new Refusal("wrong_state", `${id} adds nothing to ${worktree.base}, so there is nothing to pull.`);

  const there = await fetchedTip(repository, remote, branch);
  const notices = await unsharedBase(place, remote, baseTip, commit);
  const pushed = !there || !(await isAncestor(repository, commit, there));
  if (pushed) {
    const ours = isBranch
      ? []
      : await Promise.all([lastMade, lastPushed].map((ref) => objectAt(repository, ref(branch))));
    if (there && !ours.includes(there) && !(await isAncestor(repository, there, commit)))
      throw new Refusal(
        "conflict",
        `Nothing was pushed: ${branch} on ${remote} holds commits that are not ours (${there.slice(0, 12)}). ` +
          (isBranch
            ? "Merge them into your own branch of that name."
            : "Bring them in by hand, or delete that branch."),
      );
    const push = { remote, commit, branch, lease: there ?? "" };
    notices.push(...(await runPrePush(place, shell, push, baseTip)));
    if (!isBranch && there && ours.includes(there))
      await git(repository, ["update-ref", lastPushed(branch), there]);
    if (!isBranch) await git(repository, ["update-ref", lastMade(branch), commit]);
    await pushCommit(repository, push);
  } else if (there !== commit) {
    notices.push(`${branch} on ${remote} has further commits, which stay.`);
  }
  return {
    remote,
    url: await git(repository, ["config", "--get", `remote.${remote}.url`]),
    hasOtherRemotes: remotes.length > 1,
    branch,
    commit,
    subject: await git(repository, ["log", "-1", "--format=%s", commit]),
    pushed,
    notices,
  };
}
