// On files every job runs here, and its supervisor writes straight to the store.

import { backendNames } from "../../core/config/config.ts";
import { backendOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { installationProblem } from "../../platform/installation.ts";
import type { Context } from "../context.ts";
import { keptEnvironments } from "./kept-environments.ts";
import type { Machines } from "./machines.ts";

const nothingToDo = async () => {};
const local = () => import("./local-backends.ts");

export function oneMachine(context: Context): Machines {
  const isConfigured = (backend: string) => backendNames(context.config()).includes(backend);
  function whyNotHere(task: Task): string | undefined {
    const backend = backendOf(task) ?? "";
    return isConfigured(backend) ? undefined : `backend ${backend} is not in config.yml`;
  }
  return {
    hasRunners: false,
    startsRuns: true,
    queueForSupervisors: context.home.queue,
    storeForWorkers: context.home.store,
    environments: keptEnvironments(context),
    known: async () => [],
    isHere: () => true,
    // Nothing is known of other homes that share the queue, so their jobs are left to them.
    isLost: async () => false,
    offers: async () => (await local()).localOffers(context),
    backendNames: async () => backendNames(context.config()),
    isInstalled: async (backend) => (await local()).isInstalledHere(context, backend),
    canTakeOver: async (task, backend) => (await local()).canTakeOverHere(context, task, backend),
    hasRoomFor: isConfigured,
    whyNotHere,
    whyNobodyRuns: async (task) => whyNotHere(task),
    whyNothingStarts: installationProblem,
    // There is no other machine to wait for, so a missing directory fails the job instead.
    canDoChore: async () => true,
    choreWaitsFor: () => undefined,
    attend: nothingToDo,
    expectOutcome: nothingToDo,
    shipRun: nothingToDo,
    shipChore: nothingToDo,
    sizeOfCopy: () => 0,
  };
}
