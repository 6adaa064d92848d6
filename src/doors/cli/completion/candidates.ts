import { existsSync } from "node:fs";
import type { Command } from "commander";
import { backendNames } from "../../../core/config/config.ts";
import { STATES } from "../../../core/task/states.ts";
import { clip } from "../../../core/text.ts";
import type { Context } from "../../../engine/context.ts";
import { locateHome } from "../../../engine/home/locate.ts";
import { openContext } from "../../../engine/open-context.ts";
import { CLIENT_NAMES } from "../setup/names.ts";
import { oneLine } from "../terminal.ts";
import { optionsOf, type Position, positionIn } from "./position.ts";

type Candidate = [word: string, description?: string];
type Source = (position: Position) => Promise<Candidate[]>;

const CANDIDATES_MAX = 500;
const DESCRIPTION_CHARS_MAX = 70;

const words = (list: readonly string[]) => list.map((word): Candidate => [word]);

/** A Tab sets up no home. */
const fromHome =
  (read: (context: Context) => Promise<Candidate[]>): Source =>
  async ({ values: { home: named, store } }) => {
    const home = { ...locateHome(named), ...(store && { store }) };
    if (!existsSync(home.path)) return [];
    const context = await openContext(home, true);
    return read(context).finally(() => context.store.close());
  };

const tasks = fromHome(async ({ store }) =>
  (await store.list({ order: "attention", limit: Infinity })).rows.map(({ id, state, summary }) => [
    id,
    `${state}: ${summary}`,
  ]),
);
const backends = fromHome(async ({ config }) => words(backendNames(config())));

/** By the name of the argument or the flag. */
const SOURCES: Record<string, Source> = {
  id: tasks,
  ids: tasks,
  plan: tasks,
  "depends-on": tasks,
  backend: backends,
  fallback: backends,
  reviewer: backends,
  resume: backends,
  state: async () => words(STATES),
  client: async () => words(CLIENT_NAMES),
};

async function candidatesAt(position: Position): Promise<Candidate[]> {
  const { command, option, argument, start } = position;
  const wanted = option ?? argument;
  // The flag --id names a new task.
  if (option?.name() === "id") return [];
  if (wanted)
    return wanted.argChoices ? words(wanted.argChoices) : (SOURCES[wanted.name()]?.(position) ?? []);
  if (start.startsWith("-")) {
    const flags = optionsOf(command).filter(({ hidden }) => !hidden);
    return [...flags.map(({ long = "", description }): Candidate => [long, description]), ["--help"]];
  }
  const inner = command.createHelp().visibleCommands(command);
  return inner.map((one) => [one.name(), one.description()]);
}

/** One line a candidate. Of a comma-separated value, the last item is completed. */
export async function complete(program: Command, typed: string[]): Promise<string[]> {
  const position = positionIn(program, typed);
  const earlier = position.option ? position.start.replace(/[^,]*$/, "") : "";
  // Another program's record may hold anything, and a shell inserts a word as it is.
  const isPlain = ([word]: Candidate) => /^[\w.-]+$/.test(word);
  return (await candidatesAt(position).catch(() => []))
    .filter((candidate) => isPlain(candidate) && (earlier + candidate[0]).startsWith(position.start))
    .slice(0, CANDIDATES_MAX)
    .map(([word, description]) =>
      description
        ? `${earlier}${word}\t${clip(oneLine(description), DESCRIPTION_CHARS_MAX)}`
        : earlier + word,
    );
}
