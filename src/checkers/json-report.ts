import { attempt } from "../system/files.ts";

const MOST_STARTS = 20;

/** A checker's JSON report, or nothing if it printed none. A config or a notice may have printed lines before it. */
export function fromJson<Parsed, Result>(text: string, convert: (parsed: Parsed) => Result): Result | undefined {
  const starts = [0, ...[...text.matchAll(/\n[[{]/g)].slice(0, MOST_STARTS).map(({ index }) => index)];
  for (const start of starts) {
    const report = attempt(() => convert(JSON.parse(text.slice(start))));
    if (report !== undefined) return report;
  }
  return undefined;
}
