import { onTestFinished } from "vitest";
import { openStore } from "../../../src/store/open.ts";

/** Call it inside a test: a handle that is closed afterwards. */
export async function storeAt(url) {
  const store = await openStore(url);
  onTestFinished(() => store.close());
  return store;
}
