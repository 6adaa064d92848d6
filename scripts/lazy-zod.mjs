// zod as the bundles get it: a schema is only made when something first looks into it. We and the MCP SDK declare
// some 2,000, and a process uses a few of them.
import * as zod from "zod/v4";

export * from "zod/v4";

/** Methods that give a new schema. Any other property makes the schema, which is slower and just as right. */
const DERIVING = new Set(
  (
    "catch catchall default describe extend int loose max merge min nonempty nonnegative nullable nullish omit " +
    "optional or partial pick positive refine regex strict superRefine transform"
  ).split(" "),
);
const SCHEMA = Symbol("schema");

const schemaIn = (box) => {
  box.schema ??= box.make();
  return box.schema;
};

/** An argument, with real schemas in place of lazy ones, so that no parse goes through a proxy. */
function real(value) {
  if (typeof value !== "object" || value === null) return value;
  if (value[SCHEMA]) return value[SCHEMA];
  if (Array.isArray(value)) return value.map(real);
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, item?.[SCHEMA] ?? item]));
}

const forwarding = {
  get(box, key) {
    if (DERIVING.has(key)) return lazily((...args) => schemaIn(box)[key](...args));
    const schema = schemaIn(box);
    if (key === SCHEMA) return schema;
    return typeof schema[key] === "function" ? schema[key].bind(schema) : schema[key];
  },
  has: (box, key) => key in schemaIn(box),
  set: (box, key, value) => Reflect.set(schemaIn(box), key, value),
  getPrototypeOf: (box) => Object.getPrototypeOf(schemaIn(box)),
};

const lazily =
  (maker) =>
  (...args) =>
    new Proxy({ make: () => maker(...args.map(real)), schema: undefined }, forwarding);

export const array = /* @__PURE__ */ lazily(zod.array);
export const boolean = /* @__PURE__ */ lazily(zod.boolean);
export const custom = /* @__PURE__ */ lazily(zod.custom);
export const discriminatedUnion = /* @__PURE__ */ lazily(zod.discriminatedUnion);
export const intersection = /* @__PURE__ */ lazily(zod.intersection);
export const literal = /* @__PURE__ */ lazily(zod.literal);
export const looseObject = /* @__PURE__ */ lazily(zod.looseObject);
export const number = /* @__PURE__ */ lazily(zod.number);
export const object = /* @__PURE__ */ lazily(zod.object);
export const optional = /* @__PURE__ */ lazily(zod.optional);
export const preprocess = /* @__PURE__ */ lazily(zod.preprocess);
export const record = /* @__PURE__ */ lazily(zod.record);
export const strictObject = /* @__PURE__ */ lazily(zod.strictObject);
export const string = /* @__PURE__ */ lazily(zod.string);
export const union = /* @__PURE__ */ lazily(zod.union);
export const unknown = /* @__PURE__ */ lazily(zod.unknown);
export const url = /* @__PURE__ */ lazily(zod.url);
const oneOf = /* @__PURE__ */ lazily(zod.enum);

export { oneOf as enum };
export const toJSONSchema = (schema, options) => zod.toJSONSchema(real(schema), options);
