// Records in any style. Under the failsafe schema every scalar stays the text that it was, so numbers and
// times are written back exactly; `dataOf` gives them their types.
import { type Document, isMap, isScalar, isSeq, Lexer, parseDocument, Scalar, type Tags, visit } from "yaml";
import { Refusal } from "../../core/refusal.ts";
import { flatten, keyOf } from "./flatten.ts";
import { mayHaveTooManyTokens, TOKENS_MAX } from "./own-style.ts";
import { quote, readPlain, UNPRINTABLE } from "./scalars.ts";
import { TextCache } from "./text-cache.ts";

/** The library folds lines, and leaves characters raw, in ways that PyYAML reads differently. */
function needsQuotes({ type, value }: Scalar): boolean {
  const text = String(value);
  if (type === Scalar.QUOTE_DOUBLE || text.search(UNPRINTABLE) >= 0) return true;
  const isBlock = type === Scalar.BLOCK_LITERAL || type === Scalar.BLOCK_FOLDED;
  return isBlock ? /^\s|^$|[ \t]\n*$|\n[ \t]+\n|\n\n$/.test(text) : /[\n\t]/.test(text);
}

const withOurQuoting = (tags: Tags): Tags =>
  tags.map((tag) => {
    if (typeof tag === "string" || tag.collection || !tag.stringify) return tag;
    const { stringify } = tag;
    return {
      ...tag,
      stringify: (node, ...rest) =>
        needsQuotes(node) ? quote(String(node.value)) : stringify(node, ...rest),
    };
  });

const RAW_SEPARATOR = /[\u2028\u2029]/;

/** YAML 1.1 breaks lines at U+2028 and U+2029 too, and PyYAML writes them raw between single quotes. */
function refoldSeparators(document: Document, text: string): void {
  visit(document, {
    Scalar(_, node) {
      const source = node.range ? text.slice(node.range[0] + 1, node.range[1] - 1) : "";
      if (node.type !== Scalar.QUOTE_SINGLE || !RAW_SEPARATOR.test(source)) return;
      node.value = source.replaceAll("''", "'").replace(/[ \t\n\u2028\u2029]+/g, (blank) => {
        const breaks = blank.replace(/[ \t]/g, "");
        return breaks ? breaks.replace(/^\n/, "") || " " : blank;
      });
    },
  });
}

const TOKENS_LIMIT = "the limit of 400,000 YAML tokens";

function hasTooManyTokens(text: string): boolean {
  if (!mayHaveTooManyTokens(text)) return false;
  let tokens = 0;
  for (const _ of new Lexer().lex(text)) if (++tokens > TOKENS_MAX) return true;
  return false;
}

function parse(source: string): Document {
  const text = source.replace(/^\ufeff/, "").replace(/\r\n?|\x85/g, "\n");
  const broken = text.replace(/[\u2028\u2029](?=[\u2028\u2029\n ])/g, "\n");
  if (hasTooManyTokens(broken)) throw new Error(`it is past ${TOKENS_LIMIT}`);
  const document: Document = parseDocument(broken, {
    schema: "failsafe",
    customTags: withOurQuoting,
    resolveKnownTags: false,
    uniqueKeys: false,
    prettyErrors: false,
  });
  const [error] = document.errors;
  if (error) throw new Error(`line ${text.slice(0, error.pos[0]).split("\n").length}: ${error.message}`);
  if (broken !== text) refoldSeparators(document, text);
  flatten(document);
  return document;
}

const documents = new TextCache<Document>(1_000_000);

/** Throws where the text is no YAML. The document is shared: change it only through `editDocument`. */
export const readDocument = (text: string): Document =>
  documents.get(text) ?? documents.set(text, parse(text));

export function editDocument(text: string, edit: (root: unknown) => void): string {
  const document = readDocument(text);
  documents.delete(text);
  edit(document.contents);
  const edited = document.toString({ lineWidth: 0, indentSeq: false, flowCollectionPadding: false });
  if (hasTooManyTokens(edited)) {
    throw new Refusal("limit_exceeded", `The record would grow past ${TOKENS_LIMIT}. Submit a new task.`);
  }
  documents.set(edited, document);
  return edited;
}

const TYPED = /:(null|bool|int|float|timestamp)$/;

export function dataOf(node: unknown, read: (source: string) => unknown = readPlain): unknown {
  if (isSeq(node)) return node.items.map((item) => dataOf(item, read));
  if (isMap(node)) return Object.fromEntries(node.items.map((p) => [keyOf(p), dataOf(p.value, read)]));
  if (!isScalar(node)) return null;
  const isTyped = node.tag ? TYPED.test(node.tag) : node.type === Scalar.PLAIN;
  return isTyped ? read(String(node.value)) : node.value;
}
