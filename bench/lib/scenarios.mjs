// What the sections on real projects share: a green run, one failure, and hundreds with one cause.
import { withEdit } from "./edit.mjs";
import { atMost, ratioWithRange, seconds, table, whole } from "./table.mjs";
import { replyTokens, tokens } from "./tokens.mjs";

const TIME_TARGET = 1.05;

/** @typedef {import("./edit.mjs").Edit & { raises: boolean }} Fault */
/** @typedef {{ name: string, fault?: Fault, least: number, most: number, tokenTarget: number }} Scenario */
/** @typedef {import("./mcp.mjs").Reply} Reply */

/**
 * @typedef {object} Measurement
 * @property {Record<string, string>} cells Those that name the row.
 * @property {number} tokenTarget
 * @property {{ native: { value: { output: string }, seconds: number }, assay: { value: Reply, seconds: number }, ratio: number, ratios: number[] }} timing
 * @property {{ value: Reply, seconds: number }} [peer]
 */

/**
 * @param {{ oneFailure: Fault, manyFailures: Fault }} project
 * @param {string} root
 * @param {(scenario: Scenario, line?: number) => Promise<Measurement>} measure Given the line of the fault.
 */
export async function measureScenarios({ oneFailure, manyFailures }, root, measure) {
  /** @type {Scenario[]} */
  const scenarios = [
    { name: "green", least: 0, most: 0, tokenTarget: 55 },
    // A fault that raises has a stack to show.
    { name: "one failure", fault: oneFailure, least: 1, most: 1, tokenTarget: oneFailure.raises ? 300 : 170 },
    { name: "one cause", fault: manyFailures, least: 200, most: Number.POSITIVE_INFINITY, tokenTarget: 350 },
  ];
  const rows = [];
  for (const each of scenarios)
    rows.push(await (each.fault ? withEdit(root, each.fault, (line) => measure(each, line)) : measure(each)));
  return rows;
}

/** @param {Measurement} row */
export const tokensOf = ({ timing, peer }) => ({
  native: tokens(timing.native.value.output),
  peer: peer && replyTokens(peer.value),
  assay: replyTokens(timing.assay.value),
});

/** @param {Measurement[]} rows */
export function scenarioTables(rows) {
  const sizes = rows.map((row) => {
    const { native, peer, assay } = tokensOf(row);
    const counts = { Native: whole(native), Peer: peer ? whole(peer) : "", Assay: whole(assay) };
    return { ...row.cells, ...counts, Target: atMost(assay, row.tokenTarget) };
  });
  const times = rows.map(({ cells, timing, peer }) => ({
    ...cells,
    Native: seconds(timing.native.seconds),
    Peer: peer ? seconds(peer.seconds) : "",
    Assay: seconds(timing.assay.seconds),
    "Assay ÷ native": ratioWithRange(timing),
    Target: atMost(timing.ratio, TIME_TARGET),
  }));
  return ["Tokens:", table(sizes), "Time:", table(times)];
}
