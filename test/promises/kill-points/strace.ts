// Finds the system calls of a process that change something, and makes one of them go wrong.
import { spawnSync } from "node:child_process";

export const hasStrace = spawnSync("strace", ["-o", "/dev/null", "true"]).status === 0;

/** By kind, the names that the call has on any architecture. Threads begin with `clone3`, which is left out. */
const CALLS = "/^(write|rename(at2?)?|link(at)?|unlink(at)?|mkdir(at)?|fsync|clone)$";
/** Node waking itself up. How often it does that varies. */
const OWN_BUSINESS = /^write\(\d+<(anon_inode|pipe)|CLONE_THREAD/;

/** The arguments that make strace follow the main thread alone, which does all writing and spawning. */
export function straceArgs(output, point) {
  const inject = point ? ["-e", `inject=${point.call}:${point.fault}:when=${point.nth}`] : [];
  return ["-y", "-s", "0", "-o", output, "-e", `trace=${CALLS}`, "-e", "signal=none", ...inject];
}

/** The call and its first argument, less whatever differs from one attempt to the next. */
const gistOf = (line, root) =>
  line
    .replaceAll(root, "")
    .replace(/^(rename\w*\()[^,]*, /, "$1")
    .replace(/[,)].*/, ")")
    .replace(/\d+<|[>"]|:\[\d+\]/g, "")
    .replace(/[\da-f-]{36}|\d{6,}/g, "*");

/** `nth` counts as strace does. `name` is the same for the same step in every trace. */
export function callsIn(trace, root) {
  const counts = new Map();
  const count = (key) => counts.set(key, (counts.get(key) ?? 0) + 1).get(key);
  return [...trace.matchAll(/^(\w+)\(.*$/gm)].map(([line, call]) => {
    const gist = gistOf(line, root);
    return {
      call,
      nth: count(call),
      name: `${gist} #${count(gist)}`,
      isStep: !OWN_BUSINESS.test(line),
      isOnDisk: line.includes(root),
      isHit: /\(INJECTED\)$|= \?$/.test(line),
    };
  });
}

/** A kill comes before its call. One before `fsync` or `mkdir` would leave what its neighbours leave. */
function faultsOf({ call, isOnDisk }) {
  if (call === "clone") return ["signal=SIGKILL", "error=EAGAIN"];
  return [
    ...(/^(fsync|mkdir)/.test(call) ? [] : ["signal=SIGKILL"]),
    ...(isOnDisk && !call.startsWith("unlink") ? ["error=ENOSPC"] : []),
  ];
}

export const pointsIn = (calls) =>
  calls.filter(({ isStep }) => isStep).flatMap((call) => faultsOf(call).map((fault) => ({ ...call, fault })));
