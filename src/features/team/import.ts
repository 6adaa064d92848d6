// `taskyard import`: takes over another tool's board, and only reads it.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ANYBODY, agentNameProblem } from "../../core/config/agent-names.ts";
import { type Caller, operatorOnly } from "../../core/config/caller.ts";
import { agentNamed } from "../../core/config/config.ts";
import { uuidOf } from "../../core/ids.ts";
import { TASK_FILE_BYTES_MAX } from "../../core/limits.ts";
import { messageOf, must, Refusal, refuse } from "../../core/refusal.ts";
import { idOf, stateOf } from "../../core/task/state.ts";
import { LOCATIONS } from "../../core/task/task.ts";
import { type Card, cardOf, inDependencyOrder } from "../../core/team/foreign-board.ts";
import { type Destination, importConflict, importedTask, submissionOf } from "../../core/team/imported.ts";
import { few } from "../../core/text.ts";
import type { Context } from "../../engine/context.ts";
import { unknownAddresseeNotice } from "../../engine/roster.ts";
import { createTask } from "../../engine/tasks/change.ts";
import { findRepository } from "../../workspace/repository.ts";
import { existingDirectory } from "./directory.ts";

const BOARD_FOLDER = ".tasks";

export interface ImportRequest {
  directory: string;
  prefix: string;
  to: string;
  cwd?: string;
}

function destinationOf({ directory, prefix, to, cwd }: ImportRequest): Destination {
  if (to !== ANYBODY) refuse(agentNameProblem(to));
  const inside = join(directory, BOARD_FOLDER);
  const source = existingDirectory(existsSync(inside) ? inside : directory);
  const work = existingDirectory(cwd ?? (basename(source) === BOARD_FOLDER ? dirname(source) : "."));
  return { source, prefix, to, cwd: work, repository: findRepository(work) };
}

function readCard(source: string, file: string): Card | Refusal {
  try {
    const path = join(source, file);
    if (statSync(path).size > TASK_FILE_BYTES_MAX)
      return new Refusal("limit_exceeded", `${file} is past the limit of 4 MB.`);
    return cardOf(JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path))), file);
  } catch (error) {
    return new Refusal("invalid_input", `${file} cannot be read as JSON in UTF-8: ${messageOf(error)}.`);
  }
}

/** A file that cannot be read hides no other, unless one depends on it. */
function readBoard({ source }: Destination): { cards: Card[]; skipped: string[] } {
  const files = readdirSync(source).filter((name) => /^[^.].*\.json$/i.test(name));
  if (files.length === 0)
    throw new Refusal("invalid_input", `${source} holds no .json file. Name the board's own directory.`);
  const read = files
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .map((file) => readCard(source, file));
  const skipped = read.filter((card) => card instanceof Refusal).map(({ message }) => message);
  const cards = inDependencyOrder(read.filter((card): card is Card => !(card instanceof Refusal)));
  if (cards instanceof Refusal) throw new Refusal(cards.code, [cards.message, ...few(skipped, 10)].join(" "));
  return { cards, skipped };
}

export async function importBoard(context: Context, caller: Caller, request: ImportRequest) {
  const { store } = context;
  refuse(operatorOnly(caller, "import a board, whose completed tasks count as accepted"));
  const destination = destinationOf(request);
  const { cards, skipped } = readBoard(destination);
  const plans = cards.map((card) => ({ card, submission: must(submissionOf(card, destination)) }));

  // One listing, since each `get` of a missing task reads the whole directory.
  const listing = await store.list({
    locations: LOCATIONS,
    text: destination.prefix,
    order: "newest",
    limit: Infinity,
  });
  const known = new Set(listing.rows.map(({ uuid }) => uuid));
  for (const { card, submission } of plans) {
    const existing = known.has(uuidOf(submission.id)) && (await store.get(uuidOf(submission.id)));
    if (existing) refuse(importConflict(existing, card, destination));
  }

  const imported = [];
  const targets = new Set<string>();
  // The board goes by age, so no two tasks share a moment.
  let moment = 0;
  for (const plan of plans) {
    const { id, input } = plan.submission;
    const policy = agentNamed(context.config(), input.target_agent ?? "") ?? {};
    const { task, created } = await createTask(context, uuidOf(id), (now) => {
      moment = Math.max(now, moment + 1);
      return importedTask(plan, destination, caller, policy, moment);
    });
    if (!created) continue;
    imported.push({
      id: idOf(task),
      state: stateOf(task),
      summary: task.summary,
      target_agent: task.target_agent,
      depends_on: input.depends_on,
    });
    if (plan.card.status === "pending") targets.add(task.target_agent);
  }
  const notices = await Promise.all([...targets].map((target) => unknownAddresseeNotice(context, target)));
  return {
    imported,
    existing: plans.length - imported.length,
    skipped,
    notices: notices.filter((notice) => notice !== undefined),
  };
}
