// Reads the reports of audit, fuzz and lint, and decides which fault they show. One rule serves both tools.

/**
 * @typedef {object} Failure
 * @property {string} tool
 * @property {string} status `crash`, `timeout`, `protocol` or `lint`.
 * @property {string} detail For lint, the code and the field.
 * @property {string} [label] What fuzz sent.
 */

/**
 * @typedef {object} Report The fields of the three reports that are read here.
 * @property {Failure[]} [results]
 * @property {number | { tool: string, failures?: Omit<Failure, "tool">[] }[]} [tools]
 * @property {{ tool: string, code: string, severity: string, field?: string }[] | null} [findings]
 */

const FAILED = new Set(["crash", "timeout", "protocol"]);
const CONNECTION_LOST = /the server ended|transport closed|broken pipe/;

/**
 * In the order of the calls. Warnings are not failures.
 * @param {Report} report
 * @returns {Failure[]}
 */
export function failuresIn({ results = [], tools, findings }) {
  const fuzzed = Array.isArray(tools) ? tools : [];
  return [
    ...results.filter(({ status }) => FAILED.has(status)),
    ...fuzzed.flatMap(({ tool, failures = [] }) => failures.map((failure) => ({ ...failure, tool }))),
    ...(findings ?? [])
      .filter(({ severity }) => severity === "error")
      .map(({ tool, code, field = "" }) => ({ tool, status: "lint", detail: `${code} ${field}`.trim() })),
  ];
}

/**
 * The SDK refuses null arguments before any tool runs, and JSON cannot hold NaN or infinity.
 * @param {Failure} failure
 */
export const isNoise = ({ label = "" }) => /^null args$|: (NaN|(\w+ )?infinity)$/.test(label);

/**
 * Whether the failures of one run show `fault` itself.
 * @param {Failure[]} failures
 * @param {import("./planted.mjs").Fault} fault
 */
export function shows(failures, { tool, kind, sign }) {
  const real = failures.filter((failure) => !isNoise(failure));
  if (sign) return real.some((failure) => failure.tool === tool && sign.test(failure.detail));
  // Once a server is dead or stuck, any tool may seem so. Only the first such failure tells whose fault it is.
  const first = real.find(({ status, detail }) => status === "timeout" || CONNECTION_LOST.test(detail));
  return first?.tool === tool && (first.status === "timeout") === (kind === "hang");
}
