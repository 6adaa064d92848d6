// The tools' arguments as flags. They are written out here so that no start of the server waits for zod;
// a test holds them to the schemas in core/task/requests.ts.
import { type Command, InvalidArgumentError, Option, type OptionValues } from "commander";

interface Flag {
  help: string;
  /** What the help calls its value. A flag with none is a switch. */
  value?: string;
  /** Another name for it, such as the singular of a list. */
  alias?: string;
  choices?: readonly string[];
  /** For a switch: the help of its `--no-` form. */
  off?: string;
  parse?(text: string, earlier: unknown): unknown;
}
/** By the name of the argument. */
export type Flags = Record<string, Flag>;

function toNumber(text: string): number {
  if (/^(\d+\.?\d*|\.\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number that is 0 or more.");
}

export function toObject(text: string): object {
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
  } catch {
    // It gets the same advice as JSON of another type.
  }
  throw new InvalidArgumentError(`Give a JSON object, such as '{"key": "value"}'.`);
}

export const text = (value: string, help: string): Flag => ({ value, help });
export const number = (value: string, help: string): Flag => ({ value, help, parse: toNumber });
const object = (help: string): Flag => ({ value: "json", help, parse: toObject });
const oneOf = (value: string, choices: string[], help: string): Flag => ({ value, help, choices });
export const repeated = (value: string, help: string, alias?: string): Flag => ({
  value,
  help: `${help} (repeatable)`,
  alias,
  parse: (item, earlier: string[] = []) => [...earlier, item],
});

const names = (help: string): Flag => ({
  value: "names",
  help: `${help} (comma-separated)`,
  parse: (items, earlier: string[] = []) => [...earlier, ...items.split(",").map((item) => item.trim())],
});

export const REVISABLE = {
  backend: { ...text("name", "the agent CLI that does it (see `taskyard backends`)"), alias: "-b" },
  model: { ...text("name", "the model that the backend uses"), alias: "-m" },
  timeout_s: number("seconds", "for each run, and again for its checks"),
  idle_timeout_s: number("seconds", "stop a run that has been silent for this long"),
  max_cost_usd: number("dollars", "for all runs together"),
  max_tokens: number("n", "for all runs together"),
  artifacts: repeated("path", "must exist and not be empty", "--artifact"),
  checks: repeated("command", "must exit 0", "--check"),
  allow: repeated("glob", "the work may change only these"),
  forbid: repeated("glob", "the work must not change these"),
  setup: repeated("command", "prepares a new worktree"),
} satisfies Flags;

const { backend, model, timeout_s, max_cost_usd, max_tokens, artifacts, checks, allow, forbid, setup } =
  REVISABLE;

/** By the heading under which the help shows them. */
export const SUBMIT: Record<string, Flags> = {
  "Who does it:": {
    backend,
    model,
    options: object("passed to the adapter"),
    target_agent: text("name", "instead of a backend: a teammate, a role or 'any' claims it"),
    attempts: names("instead of one backend: several try it, and you accept one"),
    fallback: names("backends that take over at a usage limit"),
    runs_on: repeated("label", "its runner must have this label"),
  },
  "What it works on:": {
    id: text("name", "the task's name (default: made from the prompt)"),
    plan: text("id", "the plan that it joins"),
    cwd: text("dir", "where it works (default: here)"),
    repo: text("url", "instead of a directory: a git URL to clone; needs --base"),
    materials: repeated("path", "for the worker to read", "--material"),
    isolation: oneOf("kind", ["none", "worktree"], "worktree: on a git branch of its own"),
    base: text("branch", "what the worktree starts from and merges into"),
    setup,
    sandbox: { help: "keep it from the rest of this machine; implies a worktree" },
    project: { help: "take the terms of taskyard.yml (the default)", off: "leave taskyard.yml out" },
  },
  "What proves it done:": {
    artifacts,
    checks,
    allow,
    forbid,
    hidden_checks: repeated("command", "a check that the worker never sees", "--hidden-check"),
    fail_first: { help: "a check must fail on the old code with the new tests", off: "do not ask for that" },
    waive: names("kinds of doubt that do not stop automatic acceptance"),
    reviewer: text("name", "a backend that reviews the work, or 'other'"),
    retries: number("n", "how often a failure goes back to the same session"),
    accept: oneOf("by", ["manual", "checks"], "checks: passing evidence accepts it"),
    land: { help: "merge it once it is accepted; implies a worktree", off: "leave the merge to you" },
  },
  "When it starts and stops:": {
    depends_on: repeated("id", "must be accepted first"),
    workflow_mode: oneOf("mode", ["semi-auto", "auto"], "auto: start whenever it becomes ready"),
    start: { help: "start now if it is ready (the default)" },
    priority: oneOf("level", ["normal", "high", "urgent"], "its turn among waiting tasks"),
    risk_level: oneOf("level", ["low", "medium", "high"], "above the target's limit it needs approval"),
    requires_approval: { help: "wait for `taskyard approve`" },
    timeout_s,
    idle_timeout_s: REVISABLE.idle_timeout_s,
    max_cost_usd,
    max_tokens,
    wait_s: number("seconds", "stop following after this long; the run goes on"),
  },
};

/** At the top of a plan these describe the plan, and are no defaults for its tasks. */
export const PLAN = {
  id: text("name", "the plan's name (default: the file's; for a TODO.md or the like, its folder's)"),
  branch: text("name", "where its tasks land (default: taskyard/<id>)"),
  base: text("branch", "what that starts from and merges into (default: the one checked out)"),
  max_parallel: number("n", "how many of its tasks run at once"),
  max_cost_usd,
  max_tokens,
} satisfies Flags;

export const DIFF = {
  run: number("n", "what that run alone changed"),
  since_run: number("n", "all that changed after that run"),
  path: text("path", "only that file, folder or glob, from the task's directory"),
  stat: { help: "counts of lines in place of the patch" },
} satisfies Flags;

export const ANY_CONTROL = {
  expected_run: number("n", "the run that you looked at (0 before the first); a script must give it"),
  note: text("text", "why; it goes into the history"),
  wait_s: number("seconds", "then wait this long for the task to need you"),
} satisfies Flags;

export const CONTROL = {
  start: { override: { help: "start although an accepted file has changed" } },
  continue: {
    prompt: text("text", "the prompt, as a flag"),
    request_id: text("id", "a repeat with the same one starts nothing (default: a new one)"),
    fresh_session: { help: "give up the native session" },
    override: { help: "begin a first run although an accepted file has changed" },
    revise: object("new values from this run on; the flags below set them one by one"),
  },
  steer: {
    prompt: text("text", "the correction, as a flag"),
    request_id: text("id", "a repeat with the same one sends nothing (default: a new one)"),
  },
  cancel: {},
  accept: {
    override: { help: "pass over failed evidence or changed files; needs --note" },
    expected_evidence: text("digest", "refuse if a verify has replaced the evidence that you read"),
  },
  discard: {},
  reconcile: { outcome: oneOf("outcome", ["completed", "failed", "cancelled"], "settle it; needs --note") },
  verify: {},
  review: { backend: text("name", "who reviews (default: the task's reviewer, or another than the worker)") },
  merge: {
    message: text("text", "the commit's message, in place of the worker's"),
    override: { help: "run no check, for work that was accepted over failed evidence; needs --note" },
  },
} satisfies Record<string, Flags>;

const dashed = (argument: string) => argument.replaceAll("_", "-");

function optionOf(argument: string, { help, value, alias, choices, parse }: Flag): Option {
  const spellings = [alias, `--${dashed(argument)}`].filter(Boolean).join(", ");
  const option = new Option(value ? `${spellings} <${value}>` : spellings, help);
  if (choices) return option.choices(choices);
  return parse ? option.argParser(parse) : option;
}

export function addFlags(command: Command, flags: Flags, heading = "Options:"): Command {
  for (const [argument, flag] of Object.entries(flags)) {
    command.addOption(optionOf(argument, flag).helpGroup(heading));
    if (flag.off) command.addOption(new Option(`--no-${dashed(argument)}`, flag.off).helpGroup(heading));
  }
  return command;
}

/** What was given, under the names that the tools use. */
export function argumentsOf(command: Command, ...groups: Flags[]): OptionValues {
  const given = groups
    .flatMap((flags) => Object.entries(flags))
    .map(([argument, flag]) => [argument, command.getOptionValue(optionOf(argument, flag).attributeName())]);
  return Object.fromEntries(given.filter(([, value]) => value !== undefined));
}
