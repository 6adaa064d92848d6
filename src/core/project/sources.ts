// Where a task's terms come from, other than its own arguments.

import { posix } from "node:path";
import * as z from "zod";
import { holds } from "../paths.ts";
import { invalid, type Refusal } from "../refusal.ts";
import { askedSchema } from "../task/input.ts";
import { shellQuoted } from "../text.ts";
import { type FileTerms, fileTermFields } from "./file-terms.ts";

const sourceSchema = z.object({
  /** For people: a file's path in the repository, `config.yml`, or a few words. */
  name: z.string(),
  /** Only a `taskyard.yml` has one: its directory, relative to the repository's root. */
  directory: z.string().optional(),
  terms: z.object(fileTermFields),
});
export type Source = z.infer<typeof sourceSchema>;

export const projectSchema = z.object({
  /** The weakest first. They are kept whole, for a repeated submit and for what the task's worker submits. */
  sources: z.array(sourceSchema),
  /** The sources of each term that has any. */
  origins: z.record(z.string(), z.array(z.string())),
  /** For a `repo` task whose file is still to be read: what was asked, by whom, and why the last try failed. */
  unread: z
    .object({
      asked: askedSchema,
      by: z.object({
        name: z.string(),
        kind: z.enum(["operator", "lead", "agent"]),
        grants: z.array(z.string()).optional(),
      }),
      problem: z.string().optional(),
    })
    .optional(),
});
export type Project = z.infer<typeof projectSchema>;

export const isFile = ({ directory }: Source): boolean => directory !== undefined;

/** What nobody can turn off once a source has turned it on. */
export function safeguardsOf(source: Source): Source[] {
  const { sandbox, on_doubt } = source.terms;
  const terms: FileTerms = { ...(sandbox && { sandbox }), ...(on_doubt === "fail" && { on_doubt }) };
  return Object.keys(terms).length > 0 ? [{ name: source.name, terms }] : [];
}

const isAbsolute = (path: string) => /^(~|\/|[a-z]:[\\/]|[a-z][a-z0-9+.-]*:\/\/)/i.test(path);
const asGlob = (path: string) => path.replace(/[*?[\]{}()!\\]/g, "\\$&");
const asShellWord = (path: string) => (/^[\w./]+$/.test(path) ? path : shellQuoted(`./${path}`));

/** These name files of the repository. */
const ROOTED = ["copy", "setup_inputs", "reports", "tests"] as const;

/**
 * The source's terms as a task holds them: commands, `materials`, `allow` and `forbid` as seen from the task's
 * directory, and the other paths as seen from the root. `cwd` is relative to the root.
 */
export function seenFrom(cwd: string, { name, directory = cwd, terms }: Source): FileTerms | Refusal {
  const seen = { ...terms };
  for (const key of ROOTED) {
    const typed = terms[key];
    if (!typed) continue;
    const isGlob = key === "tests";
    const paths = [];
    for (const entry of typed) {
      const negation = isGlob && entry.startsWith("!") ? "!" : "";
      const path = entry.slice(negation.length);
      const rooted = posix.join(isGlob ? asGlob(directory) : directory, path);
      if (isAbsolute(path) || !holds(".", rooted))
        return invalid(
          `${name}: ${key} names ${entry}, which is outside the repository. Give a path inside it.`,
        );
      paths.push(negation + rooted);
    }
    seen[key] = paths;
  }

  const way = posix.relative(`/${cwd}`, `/${directory}`);
  if (!way) return seen;
  const moved = (
    key: "setup" | "checks" | "allow" | "forbid" | "materials",
    move: (text: string) => string,
  ) => {
    if (terms[key]) seen[key] = terms[key].map(move);
  };
  for (const key of ["setup", "checks"] as const)
    moved(key, (command) => `cd ${asShellWord(way)} && ${command}`);
  for (const key of ["allow", "forbid"] as const) moved(key, (glob) => `${asGlob(way)}/${glob}`);
  moved("materials", (path) => (isAbsolute(path) ? path : posix.join(way, path)));
  return seen;
}
