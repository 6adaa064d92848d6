// On a shared store runners do the runs, and each machine delivers what its supervisors write.

import {
  fits,
  hasRoom,
  homeWithFiles,
  machineSchema,
  offers,
  runnersToMergePlan,
  runnerWait,
} from "../../core/gate/machines.ts";
import { isPlan } from "../../core/plan/group.ts";
import type { Task } from "../../core/task/task.ts";
import { isDirectory, sizeOf } from "../../platform/paths.ts";
import { withoutPassword } from "../../store/address.ts";
import type { Context } from "../context.ts";
import { membersOf } from "../groups/survey.ts";
import { attendOwnJobs } from "./attend.ts";
import { wakeCourier } from "./courier.ts";
import type { Machines } from "./machines.ts";
import { markUndelivered, shipEvidence, shipRun, undeliveredJobs } from "./outbox.ts";
import { isInContact, MACHINES, machinesInContact } from "./presence.ts";
import { canRunnerTakeOver, offeredNames, runnersOffers } from "./runners-backends.ts";

const hasDirectory = ({ taskyard: { input } }: Task) =>
  input?.repo !== undefined || isDirectory(input?.cwd ?? "");

export function manyMachines(context: Context): Machines {
  const { store, home, homeId, runner } = context;
  const isHere = (other: string | undefined) => (other ?? homeId) === homeId;
  let attending: Promise<unknown> | undefined;
  async function mayMerge(plan: Task): Promise<boolean> {
    const { tasks } = await membersOf(context, plan);
    const names = runnersToMergePlan(plan, tasks, await machinesInContact(context));
    return !names || (runner !== undefined && names.includes(runner().name));
  }
  return {
    hasRunners: true,
    startsRuns: runner !== undefined,
    storeForWorkers: home.store && withoutPassword(home.store),
    // An environment makes sense only on its own machine, so a runner uses its own.
    environments: {
      of: () => context.env,
      has: () => false,
      keep() {},
      keepForNow() {},
      sync() {},
      drop() {},
    },

    known: async () =>
      [...(await store.documents.list(MACHINES)).values()].flatMap(
        (value) => machineSchema.safeParse(value).data ?? [],
      ),
    isHere,
    isLost: async (other) => !(await isInContact(context, other)),

    offers: () => runnersOffers(context),
    backendNames: () => offeredNames(context),
    isInstalled: async (backend) => (await offeredNames(context)).includes(backend),
    canTakeOver: (task, backend) => canRunnerTakeOver(context, task, backend),

    hasRoomFor: (backend, { running }) =>
      runner !== undefined && offers(runner(), backend) && hasRoom(runner(), running),

    whyNotHere(task, { running }) {
      // An earlier run that was reconciled while this machine was cut off must be stopped first.
      const isClear = !undeliveredJobs(context).some(({ uuid }) => uuid === task.id);
      const isFit = runner && fits(runner(), task) && hasRoom(runner(), running) && hasDirectory(task);
      return isClear && isFit ? undefined : "it is for another runner";
    },

    whyNobodyRuns: async (task, { running }) => runnerWait(task, await machinesInContact(context), running),

    whyNothingStarts: () => undefined,

    choreWaitsFor: (task) =>
      `${isPlan(task) ? "a runner that could have done its tasks" : "the runner with its files"} has yet to take it`,
    async canDoChore(task) {
      if (isPlan(task)) return hasDirectory(task) && mayMerge(task);
      const holder = task.taskyard.busy?.action === "prepare" ? undefined : homeWithFiles(task);
      return holder ? isHere(holder) : hasDirectory(task);
    },

    async attend() {
      // A runner does so from its start, under its own name.
      if (runner) return;
      attending ??= attendOwnJobs(context);
      await attending.catch((error) => {
        attending = undefined;
        throw error;
      });
    },

    async expectOutcome(job) {
      markUndelivered(context, job);
      if (!runner) await wakeCourier(context);
    },
    shipRun: (task) => shipRun(context, task),
    shipChore: (task) => shipEvidence(context, task),
    sizeOfCopy: sizeOf,
  };
}
