import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));

/** A program that run.sh has installed. */
export const tool = (name) => `${REPOSITORY}.tools/mcp/node_modules/.bin/${name}`;
