// zod as the MCP SDK gets it. The SDK declares some 1,500 schemas before its first answer, and a session uses a few
// dozen. Here each is only made when something first looks into it.
import * as zod from "zod/v4";

export * from "zod/v4";

/** Methods that give a new schema. Any other property makes the schema, which is slower and just as right. */
const DERIVING = new Set(
  "catchall default extend int loose max merge min optional or refine strict".split(" "),
);

const made = (box) => {
  box.schema ??= box.make();
  return box.schema;
};

const forwarding = {
  get: (box, key) =>
    DERIVING.has(key) ? (...args) => deferred(() => made(box)[key](...args)) : made(box)[key],
  has: (box, key) => key in made(box),
  set: (box, key, value) => Reflect.set(made(box), key, value),
  getPrototypeOf: (box) => Object.getPrototypeOf(made(box)),
};

const deferred = (make) => new Proxy({ make, schema: undefined }, forwarding);

const deferring =
  (maker) =>
  (...args) =>
    deferred(() => maker(...args));

export const array = deferring(zod.array);
export const boolean = deferring(zod.boolean);
export const discriminatedUnion = deferring(zod.discriminatedUnion);
export const intersection = deferring(zod.intersection);
export const literal = deferring(zod.literal);
export const looseObject = deferring(zod.looseObject);
export const number = deferring(zod.number);
export const object = deferring(zod.object);
export const optional = deferring(zod.optional);
export const preprocess = deferring(zod.preprocess);
export const record = deferring(zod.record);
export const string = deferring(zod.string);
export const union = deferring(zod.union);
export const unknown = deferring(zod.unknown);
const oneOf = deferring(zod.enum);

export { oneOf as enum };
