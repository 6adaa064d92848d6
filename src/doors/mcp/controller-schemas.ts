// The build puts these values in this file's place (scripts/precomputed.mjs), so a start makes no zod schema of ours.
import { jsonSchemaOf } from "../../core/arguments.ts";
import { backendsSchema, controlSchema, querySchema, submitSchema } from "../../core/task/requests.ts";

export const backendsInput = jsonSchemaOf(backendsSchema);
export const submitInput = jsonSchemaOf(submitSchema);
export const queryInput = jsonSchemaOf(querySchema);
export const controlInput = jsonSchemaOf(controlSchema);
