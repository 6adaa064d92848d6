// Agent CLIs answer in prose. This asks them to end with two lists, and reads those back.
import type { Result, RunRequest } from "./protocol.ts";
import { clip, paragraphs } from "./text.ts";

const BLOCK_CHARS_MAX = 100_000;
const LINE_CHARS_MAX = 2000;
const ITEMS_MAX = 100;

const LAST_WORDS = "Write nothing after the block.";
const REQUEST = `End your final reply with this block:

Artifacts:
- <the path of a file that you deliver, relative to the working directory, and nothing else>
Unfinished:
- <something asked of you that is not done, with the reason; or a question that you need answered>

Give one item a line, or "none" for an empty list. Leave out deleted and empty files.
${LAST_WORDS}`;

const HEADING =
  /^[\s#>*_`+-]*(art[ie]facts?|unfinished(?: items| work)?)[\s*_`]*(?::[*_`]*(?=\s|$)|:|$)(.*)/i;
const BULLET = /^[\s>]*(?:[-*+•]|\d+[.)])\s+(?:\[ \]\s+)?/;
const FENCE = /^\s*(?:```|~~~|---|\*\*\*)[\w-]*\s*$/;
const NOTHING =
  /^(?:(?:none|nothing|n\/a)(?:[.!]|\s+\(.*|\s*[.,;:—–]\s.*|\s+-\s.*|—.*)?|no\.?|[-—–]?|<.*>)$/i;
const NO_ITEMS = /^no (?:new )?(?:art[ie]facts|files|unfinished items|open questions)(?: \w+){0,2}\.?$/i;
const QUALIFIED = /\b(?:but|except|however|although)\b|\?/i;

/** What an agent is shown: the prompt, the brief, and the request for the block. */
export function promptWithBrief({ prompt, brief }: RunRequest): string {
  // A CLI takes "/login is broken" for one of its own commands, does no work, and reports success.
  return paragraphs(/^\s*\//.test(prompt) ? `Task: ${prompt}` : prompt, brief, REQUEST);
}

/** A completed result, with the lists from the closing block of `reply`, the answer to `input`. */
export function completed(reply: string, input: string): Result {
  const { artifacts, unfinished } = readLists(withoutEcho(reply, input).slice(-BLOCK_CHARS_MAX));
  return {
    status: "completed",
    text: reply,
    artifacts: [...new Set(artifacts.flatMap(pathsIn))].slice(0, ITEMS_MAX),
    unfinished: unfinished.slice(0, ITEMS_MAX).map((item) => clip(item, LINE_CHARS_MAX)),
  };
}

/** The input may quote an earlier block, and some CLIs repeat their input. */
function withoutEcho(reply: string, input: string): string {
  const [text, sent] = [reply.trim(), input.trim()];
  if (text === sent) return "";
  if (text.startsWith(`${sent}\n`)) return text.slice(sent.length);
  return text.split(new RegExp(LAST_WORDS, "i")).at(-1) ?? "";
}

/** The last list under each heading counts. A list ends at the first line of prose after a gap. */
function readLists(text: string) {
  const lists = { artifacts: [] as string[], unfinished: [] as string[] };
  let open: string[] | undefined;
  let afterGap = false;
  for (const whole of text.split(/\r?\n/)) {
    const line = whole.slice(0, LINE_CHARS_MAX).trimEnd();
    const [, name, inline = ""] = HEADING.exec(line) ?? [];
    const blank = !line || FENCE.test(line);
    if (name) {
      open = inline.trim() ? [inline.trim()] : [];
      lists[/^art/i.test(name) ? "artifacts" : "unfinished"] = open;
    } else if (open && !blank) {
      if (BULLET.test(line) || open.length === 0) open.push(line.replace(BULLET, "").trim());
      else if (afterGap || /^#+ /.test(line)) open = undefined;
      else if (open === lists.unfinished && /^\s/.test(line)) open.push(`${open.pop()} ${line.trim()}`);
      else open.push(line.trim());
    }
    afterGap = blank;
  }
  return { artifacts: lists.artifacts.filter(isItem), unfinished: lists.unfinished.filter(isItem) };
}

function isItem(item: string): boolean {
  const bare = item.replace(/[*_`"]/g, "").replace(/^[([](.*)[)\]]\.?$/, "$1");
  // "None, but the tests did not run" is an item.
  return !(NOTHING.test(bare) || NO_ITEMS.test(bare)) || QUALIFIED.test(bare);
}

/** Models decorate paths and comment on them, and a comment read as a path would fail honest work. */
function pathsIn(item: string): string[] {
  if (/\s\(?(?:deleted|removed)\)?\.?$/i.test(item)) return [];
  return item.split(/(?<=`|\.\w{1,8}),\s+(?=`|\S+(?:,|$))/, ITEMS_MAX).flatMap((part, index) => {
    const quoted = /^[*_]*(?:`([^`]+)`|"([^"]+)"|\[[^\]]*\]\(<?([^)>]+?)(?::\d+)?>?\))/.exec(part);
    const path = quoted?.slice(1).find(Boolean) ?? withoutComment(part);
    return path && (index === 0 || /[./]/.test(path)) ? [path] : [];
  });
}

function withoutComment(item: string): string {
  const [path = ""] = item.split(/\s[-—–]\s|:\s|\s\(.*\)\.?$/);
  return path.replace(/^\*+|\*+$/g, "").replace(/(?<=\w)[.,;]$/, "");
}
