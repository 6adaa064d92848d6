// `taskyard team`, and the two ways to reach teammates from a shell.
import type { Command } from "commander";
import { clip, few } from "../../../core/text.ts";
import { dismiss } from "../../../features/team/crew.ts";
import { type TeammateView, teamOverview } from "../../../features/team/overview.ts";
import { sendMessage } from "../../../features/team/send.ts";
import { answer } from "../door.ts";
import { lines, oneLine, paint, table } from "../terminal.ts";

const NOBODY =
  "No teammate has joined. Start one with `taskyard work --as NAME --backend BACKEND`, or several with `taskyard team up FILE`.";

function workOf({ claims, held }: TeammateView): string {
  const [only] = claims;
  const ids = claims.map(({ id, state }) => (state === "unknown" ? `${id} (unknown)` : id));
  if (only && claims.length === 1) return `${ids[0]}: ${clip(only.summary, 60)}`;
  return few(ids, 5).join(", ") || (held ?? "");
}

function rowOf(teammate: TeammateView): string[] {
  const { name, role = "", team = "", backend, via, state, inbox } = teammate;
  const shown = paint(state === "working" ? "green" : state === "gone" ? "dim" : "reset", state);
  return [
    name,
    oneLine(role),
    oneLine(team),
    backend ?? `(${via})`,
    shown,
    `${inbox || ""}`,
    oneLine(workOf(teammate)),
  ];
}

export const teamCommand = (command: Command): Promise<void> =>
  answer(
    command,
    ({ context }) => teamOverview(context),
    ({ teammates }) =>
      teammates.length === 0
        ? NOBODY
        : table(["NAME", "ROLE", "TEAM", "BACKEND", "STATE", "INBOX", "WORK"], teammates.map(rowOf)),
  );

export const downCommand = (command: Command, names: string[]): Promise<void> =>
  answer(
    command,
    ({ context, caller }) => dismiss(context, caller, names),
    ({ asked, absent }) =>
      lines(
        asked.length > 0 && `Asked to leave: ${asked.join(", ")}.`,
        absent.length > 0 && `Not present: ${oneLine(absent.join(", "))}.`,
      ) || "No teammate is at work.",
  );

export const sendCommand = (command: Command, message: object): Promise<void> =>
  answer(
    command,
    ({ context, caller }) => sendMessage(context, caller, message),
    ({ task, duplicate, notice }) =>
      lines(
        `${duplicate ? "Already sent" : "Sent"} to ${task.target_agent}. \`taskyard show ${task.id}\` will have the answer.`,
        notice,
      ),
  );
