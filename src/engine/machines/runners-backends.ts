// What the runners that are in contact can do.
import { backendNames } from "../../core/config/config.ts";
import { fits, type Offer, offers } from "../../core/gate/machines.ts";
import { approvalLapses } from "../../core/run/continue.ts";
import { movedTo } from "../../core/run/fallback.ts";
import type { Task } from "../../core/task/task.ts";
import { few } from "../../core/text.ts";
import type { Context } from "../context.ts";
import { machinesInContact } from "./presence.ts";

export async function runnersOffers(context: Context): Promise<(Offer & { runners: string[] })[]> {
  const machines = await machinesInContact(context);
  const all = machines.flatMap(({ runner }) => runner?.backends ?? []);
  return [...new Set([...backendNames(context.config()), ...all.map(({ name }) => name)])].map((name) => {
    const absent = {
      name,
      available: false,
      resume: false,
      reason: "No runner offers it. Start `taskyard runner` where it is logged in.",
    };
    const runners = machines.filter((machine) => offers(machine, name)).map((machine) => machine.name);
    return {
      ...(all.find((offer) => offer.name === name && offer.available) ?? absent),
      runners: few(runners, 10),
    };
  });
}

export const offeredNames = async (context: Context): Promise<string[]> =>
  (await machinesInContact(context))
    .flatMap(({ runner }) => runner?.backends ?? [])
    .flatMap(({ name, available }) => (available ? name : []));

export async function canRunnerTakeOver(context: Context, task: Task, name: string): Promise<boolean> {
  const offered = (await machinesInContact(context))
    .filter((machine) => fits(machine, movedTo(task, name, "", 0)))
    .flatMap(({ runner }) => runner?.backends.filter((offer) => offer.name === name) ?? []);
  return offered.length > 0 && !offered.some((offer) => approvalLapses(task, offer));
}
