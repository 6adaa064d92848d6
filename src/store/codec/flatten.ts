// Leaves a document with no alias, merge key or repeated key, so that each value has one place,
// and a change there changes nothing else.
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, type Node, type Pair, Scalar } from "yaml";
import { TASK_FILE_BYTES_MAX } from "../../core/limits.ts";
import { DEPTH_MAX } from "./own-style.ts";
import { readPlain } from "./scalars.ts";

/** What a copied node counts for beside its text, which holds copies to some 20,000 nodes. */
const NODE_BYTES = 200;

export const keyOf = ({ key }: Pair): string => String(isScalar(key) ? key.value : key);

const isPlain = (node: unknown): boolean => isScalar(node) && node.type === Scalar.PLAIN;
const isMerge = (pair: Pair): boolean => isPlain(pair.key) && keyOf(pair) === "<<";

/** As in PyYAML, a mapping's own keys beat merged ones, and the last of a repeated key counts. */
function distinctPairs(pairs: Pair[]): Pair[] {
  const merged = pairs.filter(isMerge).flatMap(({ value }) =>
    (isSeq(value) ? value.items.toReversed() : [value]).flatMap((source) => {
      if (!isMap(source)) throw new Error("a merge key (<<) names something that is not a mapping");
      return source.items;
    }),
  );
  const all = [...merged, ...pairs.filter((pair) => !isMerge(pair))];
  // `1` and `"1"` are different keys, while `a` and `"a"` are not.
  const identity = (pair: Pair) =>
    `${isPlain(pair.key) && typeof readPlain(keyOf(pair)) !== "string"} ${keyOf(pair)}`;
  return [...new Map(all.map((pair) => [identity(pair), pair])).values()];
}

export function flatten(document: Document): void {
  const anchors = new Map<string, Node>();
  let copiedBytes = 0;

  function expand(node: unknown, depth: number, isCopy: boolean): unknown {
    if (!isNode(node)) return node;
    if (depth > DEPTH_MAX) throw new Error(`it is nested over ${DEPTH_MAX} levels deep`);
    if (isCopy) copiedBytes += NODE_BYTES + (isScalar(node) ? String(node.value).length : 0);
    if (copiedBytes > TASK_FILE_BYTES_MAX) throw new Error("its aliases expand past the limit of 4 MB");
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target) throw new Error(`the alias *${node.source} lies before or inside its anchor`);
      const { comment, commentBefore } = node;
      return expand(Object.assign(target.clone(), { comment, commentBefore }), depth, true);
    }
    const { anchor } = node;
    if (anchor) anchors.delete(anchor);
    node.anchor = undefined;
    if (isSeq(node)) node.items = node.items.map((item) => expand(item, depth + 1, isCopy));
    if (isMap(node)) {
      for (const pair of node.items) {
        pair.key = expand(pair.key, depth + 1, isCopy);
        pair.value = expand(pair.value, depth + 1, isCopy);
      }
      node.items = distinctPairs(node.items);
    }
    if (anchor) anchors.set(anchor, node);
    return node;
  }

  expand(document.contents, 0, false);
}
