import { closest } from "fastest-levenshtein";
import * as z from "zod";
import { Failure, type Fields } from "./protocol.ts";

export const argvSchema = z.tuple([z.string().min(1)], z.coerce.string(), {
  error: "expected a list that starts with a program, such as [my-cli, --flag]",
});

/** A misspelt `permission` must not quietly mean the default, so unknown keys fail too. */
export function readSettings<Shape extends z.ZodRawShape>(shape: Shape, settings: Fields) {
  const known = Object.keys(shape);
  const unknown = Object.keys(settings).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw badSetting(unknown, `no such setting; the nearest is "${closest(unknown.toLowerCase(), known)}"`);
  }
  const parsed = z.object(shape).safeParse(settings);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw badSetting(issue?.path.join(".") ?? "", issue?.message ?? "invalid");
}

const badSetting = (key: string, problem: string) =>
  new Failure("bad_settings", `settings.${key}: ${problem}. Correct this backend in config.yml.`);
