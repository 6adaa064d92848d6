import type { Command } from "commander";
import { count } from "../../../core/figures.ts";
import { PAGE_ROWS_MAX } from "../../../core/limits.ts";
import { listTasks, ROWS_DEFAULT } from "../../../features/control/queries/list.ts";
import { answer, type Session } from "../door.ts";
import { commandLine } from "../render/command-line.ts";
import { damagedText, tasksTable } from "../render/list.ts";
import { suggest } from "../render/next.ts";
import { lines, oneLine, paint, paragraphs, terminalWidth, wrapped } from "../terminal.ts";
import { checkedQuery } from "./read.ts";

type Listing = Awaited<ReturnType<typeof listTasks>>;
interface Options {
  state?: string;
  backend?: string;
  cwd?: string;
  here?: boolean;
  limit?: number;
  cursor?: string;
}

/** A reply of the tool holds some thirty tasks, whatever the limit; a terminal holds more. */
async function joinedPages({ context, caller }: Session, options: Options): Promise<Listing> {
  const { limit = ROWS_DEFAULT, here, ...filter } = options;
  const tasks: Listing["tasks"] = [];
  for (let { cursor } = options; ; ) {
    const wanted = Math.min(limit - tasks.length, PAGE_ROWS_MAX);
    const page = await listTasks(context, caller, {
      ...checkedQuery({ action: "list", ...filter, limit: wanted, cursor }),
      here,
    });
    tasks.push(...page.tasks);
    cursor = page.next_cursor;
    if (!cursor || tasks.length >= limit) return { ...page, tasks };
  }
}

const howToStart = () =>
  lines(
    "There are no tasks yet.",
    suggest(["run", "--backend", "claude", "what to do"], ["backends"], ["demo"]),
  );

function listText({ tasks, counts, damaged, more_damaged, next_cursor }: Listing, options: Options): string {
  const totals = Object.entries(counts).map(([state, n]) => `${count(n)} ${oneLine(state)}`);
  const isFiltered = Object.keys(options).some((name) => name !== "limit");
  const again = Object.entries({ ...options, cursor: next_cursor }).flatMap(([name, value]) =>
    typeof value === "boolean" ? [`--${name}`] : [`--${name}`, value ?? ""],
  );
  return paragraphs(
    tasks.length > 0 ? tasksTable(tasks) : isFiltered ? "No task matches." : howToStart(),
    lines(
      totals.length > 0 && paint("dim", wrapped(totals.join(", "), terminalWidth())),
      next_cursor && paint("dim", `More: ${oneLine(commandLine("list", ...again))}`),
    ),
    damagedText(damaged, more_damaged),
  );
}

export function list(command: Command): Promise<void> {
  const options = command.opts<Options>();
  return answer(
    command,
    (session) => joinedPages(session, options),
    (listing) => listText(listing, options),
  );
}
