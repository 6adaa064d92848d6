import { backendsInput, controlInput, queryInput, submitInput } from "./controller-schemas.ts";
import { READS, type ToolSet } from "./tool.ts";

/** A run may change files and reach the network, as its backend's permission allows. */
const STARTS_WORK = { readOnlyHint: false, destructiveHint: true, openWorldHint: true, idempotentHint: true };

// The use cases load at the first call, so that a client's start-up does not wait for them.
export const controllerTools: ToolSet = {
  instructions: [
    "Taskyard runs coding-agent CLIs for you and keeps a durable account of their work.",
    "1. agent_backends shows who can work.",
    "2. agent_submit a task under an id of your own. Name the artifacts and checks that would prove it done. Repeating a submit is safe. For a whole feature give tasks, and wait on that plan with until: idle.",
    "3. agent_query wait until it needs you, then read its result. After a compaction, agent_query list restores the picture.",
    "4. completed is only the worker's claim. Read unfinished, the evidence and the diff; then agent_control accept, continue (the same session, with a new request_id) or discard. Only accepted work unblocks depends_on.",
    "5. Every control needs expected_run: the run that you looked at.",
    "unknown means that nobody knows how a run ended. Never resubmit it: reconcile shows the facts and settles it.",
    "Runs outlive this server. A task's next lists what you can do now; follow next_cursor for more.",
  ].join("\n"),
  tools: [
    {
      name: "agent_backends",
      description: "List the agent CLIs that can do tasks: whether each is available, busy or paused.",
      inputSchema: backendsInput,
      annotations: READS,
      call: async ({ context, given }) =>
        (await import("../../features/control/backends.ts")).showBackends(context, given),
    },
    {
      name: "agent_submit",
      description:
        "Save a task and start it when it is ready. The same id with the same input returns the task with duplicate: true and starts nothing.",
      inputSchema: submitInput,
      annotations: STARTS_WORK,
      call: async ({ context, caller, given, waiting }) =>
        (await import("../../features/control/submit.ts")).submit(context, caller, given, waiting),
    },
    {
      name: "agent_query",
      description:
        "Read tasks. list: those that need you first. get: input, runs, history. result: a run's text, unfinished items and evidence. events: its progress. diff: what the task changed. wait: until one needs you; on timed_out, wait again.",
      inputSchema: queryInput,
      annotations: READS,
      call: async ({ context, caller, given, waiting }) =>
        (await import("../../features/control/query.ts")).query(context, caller, given, waiting),
    },
    {
      name: "agent_control",
      description:
        "Act on a task. start: ask for run 1. continue: a new run in the same session. steer: correct a live run. cancel: stop all its processes. accept: approve the latest run, which unblocks dependents. discard: not wanted. reconcile: show the facts of an unknown run, or settle it. verify: gather the evidence again. review: a second agent's opinion. merge: land an accepted worktree if its checks still pass.",
      inputSchema: controlInput,
      annotations: STARTS_WORK,
      call: async ({ context, caller, given, waiting }) =>
        (await import("../../features/control/control.ts")).control(context, caller, given, waiting),
    },
  ],
};
