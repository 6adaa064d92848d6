// From a request's headers to who sent it.
import type { Context as Exchange, MiddlewareHandler } from "hono";
import { type Credentials, holderOf, type OperatorKey, type Scope } from "../core/credentials.ts";

export const UNAUTHORIZED = { ok: false, error: "unauthorized" };

export const bearerOf = (c: Exchange): string | undefined =>
  /^Bearer +(.+)$/i.exec(c.req.header("authorization") ?? "")?.[1];

/** A token header, when present, decides alone: a revoked client must not fall back on the secret. */
export function operatorKeyOf(c: Exchange, { clients, secrets }: Credentials): OperatorKey | undefined {
  const token = c.req.header("x-task-queue-token");
  return token === undefined
    ? holderOf(secrets, c.req.header("x-task-queue-secret"))
    : holderOf(clients, token);
}

export const needsScope =
  (
    scope: Scope,
    keyOf: (c: Exchange) => OperatorKey | undefined,
  ): MiddlewareHandler<{ Variables: { channel?: string } }> =>
  async (c, next) => {
    const key = keyOf(c);
    if (!key) return c.json(UNAUTHORIZED, 401);
    if (!key.scopes.includes(scope))
      return c.json({ ok: false, error: `The client ${key.channel} lacks the scope ${scope}.` }, 403);
    c.set("channel", key.channel);
    return next();
  };
