// What this machine's own config and agent CLIs can do.
import { type Backend, backendNamed, backendNames } from "../../core/config/config.ts";
import type { Offer } from "../../core/gate/machines.ts";
import { must, Refusal } from "../../core/refusal.ts";
import { approvalLapses } from "../../core/run/continue.ts";
import type { Task } from "../../core/task/task.ts";
import type { Context } from "../context.ts";
import { describeBackend } from "../describe-backend.ts";

/** Of a user's own adapter, nobody here knows whether it takes `settings.permission`. */
const isKnownToTakePermission = ({ adapter }: Backend) =>
  typeof adapter === "string" && !["echo", "command"].includes(adapter);

export function localOffers(context: Context): Promise<Offer[]> {
  const config = context.config();
  const offers = backendNames(config).map(async (name) => {
    const backend = must(backendNamed(config, name));
    const given = backend.settings.permission;
    const permission =
      typeof given === "string" ? given : isKnownToTakePermission(backend) ? "edit" : undefined;
    const { model, max_auto_risk } = backend;
    return { name, ...(await describeBackend(backend, context.env)), model, permission, max_auto_risk };
  });
  return Promise.all(offers);
}

export const isInstalledHere = async (context: Context, name: string): Promise<boolean> =>
  (await describeBackend(must(backendNamed(context.config(), name)), context.env)).available;

export async function canTakeOverHere(context: Context, task: Task, name: string): Promise<boolean> {
  const backend = backendNamed(context.config(), name);
  if (backend instanceof Refusal || approvalLapses(task, backend)) return false;
  return (await describeBackend(backend, context.machines.environments.of(task))).available;
}
