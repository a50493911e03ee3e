const UNITS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
};
const PART = /(\d+\.?\d*|\.\d+)(ns|[uµμ]s|ms|s|m|h)/g;
/** A timer cannot wait longer. */
const LONGEST = 2 ** 31 - 1;

export const NEEDS_UNIT = "must be a duration with its unit, such as 30s or 1m30s";

/** Milliseconds, or nothing if the text is no duration. */
export function parseDuration(text: string): number | undefined {
  if (text === "0") return 0;
  if (!text || text.replace(PART, "")) return undefined;
  return Math.min(
    [...text.matchAll(PART)].reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNITS[unit] ?? 0), 0),
    LONGEST,
  );
}
