import { readFileSync, statSync } from "node:fs";
import { parse } from "yaml";
import { type Config, configSchema } from "../core/config.ts";
import { messageOf, must, Refusal } from "../core/refusal.ts";
import { firstLine } from "../core/text.ts";
import { validate } from "../core/validate.ts";

/** A YAML file that a person wrote. Its lines are never quoted in an error, since they may hold secrets. */
export function readYamlFile(path: string): unknown {
  try {
    return parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)), {
      merge: true,
      logLevel: "error",
    });
  } catch (error) {
    throw new Refusal(
      "invalid_input",
      `${path} cannot be read as YAML: ${firstLine(messageOf(error)).replace(/:$/, "")}. Correct the file.`,
    );
  }
}

/** Reads the file again whenever it has changed, so that no server needs a restart. */
export function configReader(path: string): () => Config {
  let known: { stamp: string; config: Config } | undefined;
  return () => {
    const stat = statSync(path, { throwIfNoEntry: false });
    const stamp = `${stat?.ino} ${stat?.size} ${stat?.ctimeMs}`;
    if (known?.stamp !== stamp)
      known = { stamp, config: must(validate(configSchema, stat && readYamlFile(path), path)) };
    return known.config;
  };
}
