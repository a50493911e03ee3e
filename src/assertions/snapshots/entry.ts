import { isDeepStrictEqual } from "node:util";
import type { Judged } from "../../model/assertion-results.ts";
import { digest } from "../../system/cache.ts";
import { isRecord, parseJson, withSortedKeys, withStrings } from "../json-values.ts";
import type { Mask } from "./mask.ts";

/** One entry of `.snapshots.json`. The checksums decide, since secrets are masked in the rest. */
export interface Snapshot {
  name: string;
  /** From the suite's folder. Older entries have none. */
  file?: string;
  tool: string;
  text: string;
  is_error: boolean;
  /** Of the text. */
  checksum: string;
  error_code?: number;
  structured?: unknown;
  /** The items that are not text, with a checksum in place of their binary data. */
  media?: unknown;
  /** Of the last three. An entry without it, as mcp-assert writes them, covers the text and the error flag alone. */
  content_checksum?: string;
}

export type Content = Pick<Snapshot, "text" | "error_code" | "structured" | "media">;

/** An answer as it is compared. `fixture` replaces the path of the fixture's copy. */
export function contentOf(answer: NonNullable<Judged["answer"]>, mask: Mask, fixture: string): Content {
  const stable = (text: string): string =>
    mask.inText(mask.inJsonText(answer.fixture ? text.replaceAll(answer.fixture, () => fixture) : text));
  return {
    text: stable(answer.text),
    error_code: answer.errorCode,
    structured: withStrings(withSortedKeys(mask.inValue(answer.structured)), stable),
    media: answer.media?.length ? withStrings(withSortedKeys(answer.media.map(withoutBinary)), stable) : undefined,
  };
}

function withoutBinary(item: unknown): unknown {
  if (!isRecord(item)) return item;
  const entries = Object.entries(item).map(([key, value]) =>
    (key === "data" || key === "blob") && typeof value === "string"
      ? [key, `${Buffer.byteLength(value, "base64")} bytes, checksum ${digest(value)}`]
      : [key, key === "resource" ? withoutBinary(value) : value],
  );
  return Object.fromEntries(entries);
}

export function entryOf(
  about: Pick<Snapshot, "name" | "file" | "tool" | "is_error">,
  { text, ...rest }: Content,
  redact: (text: string) => string,
): Snapshot {
  return {
    name: about.name,
    file: about.file,
    tool: about.tool,
    text: redact(text),
    is_error: about.is_error,
    checksum: digest(text),
    ...withStrings(rest, redact),
    content_checksum: digest(JSON.stringify(rest)),
  };
}

export interface Difference {
  part: string;
  was: string;
  now: string;
}

export function differences(old: Snapshot, fresh: Snapshot): Difference[] {
  const shown = (value: unknown): string => JSON.stringify(value) ?? "none";
  const side = (part: "error_code" | "structured" | "media"): Difference => ({
    part,
    was: shown(old[part]),
    now: shown(fresh[part]),
  });
  const found: Difference[] = [];
  const isFlagSame = Boolean(old.is_error) === fresh.is_error;
  if (old.checksum !== fresh.checksum || !isFlagSame) found.push({ part: "text", was: old.text, now: fresh.text });
  if (!isFlagSame) found.push({ part: "isError", was: shown(!fresh.is_error), now: shown(fresh.is_error) });
  if (!old.content_checksum || old.content_checksum === fresh.content_checksum) return found;
  const visible = [side("error_code"), side("structured"), side("media")].filter(({ was, now }) => was !== now);
  // SDKs repeat structuredContent as the text.
  const repeats = ({ text, structured }: Snapshot): boolean =>
    [structured, Object(structured).result].some((each) => isDeepStrictEqual(each, parseJson(text) ?? text));
  if (found.length > 0 && repeats(old) && repeats(fresh))
    return [...found, ...visible.filter(({ part }) => part !== "structured")];
  // With nothing visible, the change is in a secret.
  return [...found, ...(visible.length > 0 ? visible : [side("structured")])];
}
