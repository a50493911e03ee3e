/**
 * @typedef {object} Bench What a section is given.
 * @property {number} pairs How many times to run each side of a timing.
 * @property {number} [edits] The most edits for each project, in verify-differential, silenced, blame or inspect.
 * @property {string} scratch A temporary folder for project copies.
 * @property {(holds: boolean, problem: string) => void} check Fails the benchmark, at its end, unless `holds`.
 * @property {(file: string, svg: string) => void} draw Under `--write`, saves a chart in docs/.
 * @property {(label: string, reply: import("./mcp.mjs").Reply) => void} note Reports a finished row.
 */

/** @typedef {(bench: Bench) => Promise<string[]>} Section Measures one topic and returns blocks of Markdown. */

export {};
