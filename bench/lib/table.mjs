/**
 * A Markdown table, padded so that it also reads well on a terminal.
 * @param {Record<string, string>[]} rows Cells by column heading.
 */
export function table(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))].map((heading) => ({
    heading,
    width: Math.max(heading.length, ...rows.map((row) => row[heading]?.length ?? 0)),
  }));
  /** @param {(heading: string) => string} cell */
  const line = (cell, fill = " ") =>
    `| ${columns.map(({ heading, width }) => cell(heading).padEnd(width, fill)).join(" | ")} |`;
  return [
    line((heading) => heading),
    line(() => "", "-"),
    ...rows.map((row) => line((heading) => row[heading] ?? "")),
  ].join("\n");
}

/** @param {number} value */
export const whole = (value) => Math.round(value).toLocaleString("en-US");

/** @param {number} value */
export const seconds = (value) => `${value.toFixed(2)} s`;

/**
 * The verdict on the unrounded `value`.
 * @param {number} value
 * @param {number} limit
 */
export const atMost = (value, limit) => `≤ ${limit} ${value <= limit ? "met" : "**missed**"}`;

/**
 * A median ratio with the range of the pairs behind it.
 * @param {{ ratio: number, ratios: number[] }} timing
 */
export function ratioWithRange({ ratio, ratios }) {
  const range = `${Math.min(...ratios).toFixed(2)}–${Math.max(...ratios).toFixed(2)}`;
  return `${ratio.toFixed(3)} (${ratios.length > 1 ? range : "one pair"})`;
}

/**
 * @param {number} value
 * @param {number} limit
 */
export const atLeast = (value, limit) => `≥ ${limit} ${value >= limit ? "met" : "**missed**"}`;
