// Any CLI as a backend: text in on stdin, the result from stdout.
import * as z from "zod";
import { describeExit, requireProgram, start } from "../shared/child.ts";
import { completed, promptWithBrief } from "../shared/closing-block.ts";
import { Failure, RESULT_CHARS_MAX, report } from "../shared/protocol.ts";
import { serve } from "../shared/serve.ts";
import { argvSchema, readSettings } from "../shared/settings.ts";
import { BoundedText, paragraphs } from "../shared/text.ts";

const PROGRESS_EVENTS_MAX = 1000;
const remedy = "Install it, or correct settings.argv in config.yml.";
const settingsShape = { argv: argvSchema, brief: z.boolean().default(true) };

serve({
  resume: false,
  // An unknown program may take any argument for work, so it is looked for and not run.
  async version(settings) {
    requireProgram(readSettings(settingsShape, settings).argv[0], remedy);
    return undefined;
  },
  async run(request, stop) {
    const { argv, brief } = readSettings(settingsShape, request.settings);
    const input = brief ? `${paragraphs(request.identity, promptWithBrief(request))}\n` : request.prompt;
    const child = start({ argv, cwd: request.cwd, input, remedy, interruptAll: true }, stop);

    const output = new BoundedText(RESULT_CHARS_MAX);
    let events = 0;
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      output.add(chunk);
      if (++events <= PROGRESS_EVENTS_MAX) report.progress("message", chunk);
    });

    const exit = await child.ended;
    const text = output.toString().trimEnd();
    if (stop.aborted) return { status: "cancelled", text };
    if (exit.code !== 0) throw new Failure("command_failed", paragraphs(describeExit(argv[0], exit), text));
    return completed(text, input);
  },
});
