import type { Command } from "commander";
import { answer } from "../door.ts";
import { lines, oneLine, table } from "../terminal.ts";

const use = () => import("../../../features/upkeep/notify.ts");

const test = (command: Command) =>
  answer(
    command,
    async ({ context, caller }) => {
      const reply = await (await use()).testChannels(context, caller);
      if (reply.channels.some(({ delivered }) => !delivered)) process.exitCode = 1;
      return reply;
    },
    ({ channels }) =>
      lines(
        ...channels.map(
          ({ channel, error }) => `${channel}: ${error ? `failed (${oneLine(error)})` : "sent"}`,
        ),
      ),
  );

const show = (command: Command) =>
  answer(
    command,
    async ({ context, caller }) => (await use()).undeliveredNotices(context, caller),
    ({ channels, undelivered }) =>
      undelivered.length === 0
        ? `Nothing waits for ${channels.join(", ")}. To try a notice: taskyard notify --test`
        : table(
            ["TASK", "EVENT", "CHANNEL", "TRIES", "NEXT", "WHY"],
            undelivered.map(({ name, event, channel, tries, next_at, error }) =>
              [name, event, channel, tries, next_at, error].map((cell) => oneLine(String(cell ?? ""))),
            ),
          ),
  );

export function addNotifyCommand(program: Command): void {
  program
    .command("notify")
    .description("list the notices that have not been delivered")
    .option("--test", "send a trial notice on each channel, and say how it went")
    .action((options, command) => (options.test ? test(command) : show(command)));
}
