import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const WIND_DOWN_MS = 30_000;

/** Empty once the process is gone. */
export function readProc(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}

/** `since` is the start time, since an id alone may pass to another process. */
export function isAlive({ pid, since }) {
  const fields = readProc(pid, "stat").split(") ").at(-1).split(" ");
  return fields[19] === since && fields[0] !== "Z";
}

export function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

const livingWorkers = (ledger) =>
  ledger.all().flatMap(({ processes }) => processes.filter(isAlive).map(({ pid }) => pid));

/** Taskyard's own processes name the home, or carry it. */
export const usersOf = (home) =>
  readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid && ["cmdline", "environ"].some((name) => readProc(pid, name).includes(home)));

export async function checkSurvivors({ ledger, home, fault }) {
  const survivors = () => new Set([...livingWorkers(ledger), ...usersOf(home)]);
  const deadline = Date.now() + WIND_DOWN_MS;
  while (survivors().size > 0 && Date.now() < deadline) await sleep(200);
  for (const pid of survivors())
    fault(`Process ${pid} survives: ${readProc(pid, "cmdline").replaceAll("\0", " ")}`);
  livingWorkers(ledger).forEach(kill);
}
