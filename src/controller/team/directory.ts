import { statSync } from "node:fs";
import { Refusal } from "../../core/refusal.ts";
import { realDirectory } from "../submit.ts";

export function existingDirectory(path: string): string {
  const real = realDirectory(path);
  if (statSync(real, { throwIfNoEntry: false })?.isDirectory()) return real;
  throw new Refusal("invalid_input", `${real} is not an existing directory. Create it, or name another.`);
}
