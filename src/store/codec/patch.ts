// Writes into a record only what a rule changed, so that all else stays as its author left it.
import { isMap, isNode, isSeq, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { editDocument } from "./document.ts";
import { keyOf } from "./flatten.ts";
import { entriesOf, isMapping } from "./own-style.ts";
import { type Path, writeScalar, writeText } from "./scalars.ts";

function scalarOf(source: string): Scalar {
  const isQuoted = source.startsWith('"');
  const type = isQuoted ? Scalar.QUOTE_DOUBLE : Scalar.PLAIN;
  return Object.assign(new Scalar(isQuoted ? JSON.parse(source) : source), { type });
}

function nodeOf(value: unknown, path: Path): Node {
  if (Array.isArray(value)) return patchList(new YAMLSeq(), [], value, path);
  if (isMapping(value)) return patchMapping(new YAMLMap(), {}, value, path);
  return scalarOf(writeScalar(value, path));
}

function patchList(list: YAMLSeq, before: unknown[], after: unknown[], path: Path): YAMLSeq {
  list.items = after.map((item, i) => patch(list.items[i], before[i], item ?? null, [...path, i]));
  list.flow = list.items.length === 0;
  return list;
}

function patchMapping(mapping: YAMLMap, before: object, after: object, path: Path): YAMLMap {
  const old = new Map(entriesOf(before));
  const wanted = new Map(entriesOf(after));
  mapping.items = mapping.items.filter((pair) => wanted.has(keyOf(pair)) || !old.has(keyOf(pair)));
  const pairs = new Map(mapping.items.map((pair) => [keyOf(pair), pair]));
  for (const [key, value] of wanted) {
    const pair = pairs.get(key);
    const node = patch(pair?.value, old.get(key), value, [...path, key]);
    if (pair) pair.value = node;
    else if (node) mapping.items.push(new Pair(scalarOf(writeText(key)), node));
  }
  mapping.flow = mapping.items.length === 0;
  return mapping;
}

function patch(node: unknown, before: unknown, after: unknown, path: Path): unknown {
  if (before !== undefined && JSON.stringify(before) === JSON.stringify(after)) return node;
  if (isSeq(node) && Array.isArray(before) && Array.isArray(after))
    return patchList(node, before, after, path);
  if (isMap(node) && isMapping(before) && isMapping(after)) return patchMapping(node, before, after, path);
  const { comment, commentBefore } = isNode(node) ? node : new Scalar(null);
  return Object.assign(nodeOf(after, path), { comment, commentBefore });
}

export const patchText = (text: string, before: object, after: object): string =>
  editDocument(text, (root) => patch(root, before, after, []));
