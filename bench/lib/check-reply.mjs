/** @typedef {import("./section.mjs").Bench} Bench */
/** @typedef {import("./mcp.mjs").Reply} Reply */

/**
 * Checks fields of a reply. One that is left out counts as zero.
 * @param {Bench} bench
 * @param {string} label
 * @param {Reply} reply
 * @param {Record<string, string | number | null>} expected
 */
export function checkFields(bench, label, reply, expected) {
  for (const [name, value] of Object.entries(expected)) {
    const actual = reply.fields[name] ?? 0;
    bench.check(actual === value, `${label}: ${name} is ${actual}, not ${value}`);
  }
}

/**
 * Checks that each form of a reply, taken alone, holds all of `parts`.
 * @param {Bench} bench
 * @param {string} label
 * @param {Reply} reply
 * @param {string[]} parts
 */
export function checkShown(bench, label, reply, parts) {
  for (const part of parts) {
    bench.check(reply.text.includes(part), `${label}: the text does not show \`${part}\``);
    bench.check(reply.json.includes(JSON.stringify(part).slice(1, -1)), `${label}: the JSON does not show \`${part}\``);
  }
}
