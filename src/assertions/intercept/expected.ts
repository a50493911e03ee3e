import { isDeepStrictEqual } from "node:util";
import { detached } from "../../model/text.ts";
import { withIntegers } from "../exact-integers.ts";
import type { Expectations } from "../format/assertion.ts";
import { isRecord, parsePath } from "../json-values.ts";
import { MASK, type Secrets } from "../secrets.ts";
import { fieldsOf, recordsIn } from "./conversation.ts";

/** Turns a server's answer into the expectations that it meets. */

const LONGEST_WHOLE = 2000;
/** Of each end of a longer text. More is kept than is written, so that no secret is cut before it is masked. */
const END = { kept: 16_000, written: 300 };
const STRUCTURED = { paths: 20, characters: 500 };

type Entry = [path: string, value: unknown];

/** As much of an answer as a file can need. */
export interface Excerpt {
  /** It has `MASK` where something is left out. */
  text: string;
  isWhole: boolean;
  status: Pick<Expectations, "not_error" | "is_error" | "error_code">;
  structured: Entry[];
}

export function excerptOf(method: string, answer: Record<string, unknown>): Excerpt {
  const result = fieldsOf(answer.result);
  const { code, message } = fieldsOf(answer.error);
  const parts = answer.error ? [message] : textsIn(method, result);
  const text = parts.map((part) => (typeof part === "string" ? part : MASK)).join("\n");
  const status = result.isError === true ? { is_error: true } : { not_error: true };
  const { structuredContent = null } = result;
  return {
    text: text.length > 2 * END.kept ? detached(text.slice(0, END.kept) + MASK + text.slice(-END.kept)) : text,
    isWhole: text.length <= LONGEST_WHOLE && parts.every((part) => typeof part === "string"),
    status: answer.error ? { error_code: Number(code) } : status,
    structured: structuredContent === null ? [] : partsOf([["$", structuredContent]], isComparable),
  };
}

export function expectationsOf({ text, isWhole, status, structured }: Excerpt, secrets: Secrets): Expectations {
  const paths = partsOf(structured, ([path, value]) =>
    isDeepStrictEqual([secrets.inText(path), secrets.inValue(value, path)], [path, value]),
  );
  const masked = secrets.inText(text);
  const characters = [...masked];
  const ends = [characters.slice(0, END.written), characters.slice(-END.written)].map((end) => end.join(""));
  const pieces = (characters.length > LONGEST_WHOLE ? ends : [masked])
    // An end may hold a part of a mask.
    .flatMap((each) => each.split(/\*{3,}|^\*+|\*+$/))
    .flatMap((piece) => piece.trim() || []);
  return {
    ...status,
    ...(isWhole && masked === text ? { equals: text.trim() } : pieces.length > 0 && { in_order: pieces }),
    ...(paths.length > 0 && { structured: Object.fromEntries(paths) }),
  };
}

/** The lines of the text that expectations see. An item that is not text is `undefined`. */
function textsIn(method: string, { content, contents, description, messages }: Record<string, unknown>): unknown[] {
  if (method === "tools/call") return recordsIn(content).flatMap(({ type, text }) => (type === "text" ? [text] : []));
  if (method === "resources/read") return recordsIn(contents).map(({ text }) => text);
  return [...(description ? [description] : []), ...recordsIn(messages).map((each) => fieldsOf(each.content).text)];
}

/** A run rounds the long integers in an answer, so they cannot be compared. */
function isComparable([, value]: Entry): boolean {
  const json = JSON.stringify(value);
  return json.length <= STRUCTURED.characters && withIntegers(json) === json;
}

/** The first few of the largest parts that `fits` accepts. */
function partsOf(entries: Entry[], fits: (entry: Entry) => boolean, found: Entry[] = []): Entry[] {
  for (const entry of entries) {
    if (found.length === STRUCTURED.paths) break;
    if (fits(entry)) found.push(entry);
    else partsOf(childrenOf(entry), fits, found);
  }
  return found;
}

function childrenOf([path, value]: Entry): Entry[] {
  if (Array.isArray(value)) return value.map((each, at) => [`${path}[${at}]`, each]);
  const named = Object.entries(isRecord(value) ? value : {}).filter(([key]) => parsePath(`$.${key}`)?.[0] === key);
  return named.map(([key, each]) => [`${path}.${key}`, each]);
}
