import { Refusal } from "../model/refusal.ts";
import { readText } from "../system/files.ts";
import type { Miss } from "./expectations.ts";
import type { Assertion } from "./format/assertion.ts";
import { isRecord, parseJson, printed, printsAlike } from "./json-values.ts";
import type { Placeholders } from "./placeholders.ts";

interface Call {
  tool: string;
  args?: Record<string, unknown>;
}

/** Checks a recorded sequence of tool calls. No server is involved. */
export function* trajectoryMisses(assertion: Assertion, placeholders: Placeholders): Generator<Miss> {
  const { trajectory = [], trace = [], audit_log } = assertion;
  const calls: Call[] = audit_log ? callsIn(placeholders.fillOrDrop(audit_log)) : trace;
  const called = calls.map(({ tool }) => tool);
  const actual = called.join(", ");
  if (calls.length === 0) yield { expected: "calls to check, in trace or audit_log", actual: "none" };
  for (const { type, tools = [], tool, args = {} } of trajectory) {
    let from = 0;
    for (const name of tools) {
      const at = called.indexOf(name, type === "order" ? from : 0);
      from = at + 1;
      if (type === "absence" && at >= 0) yield { expected: `no call of ${name}`, actual };
      if (type !== "absence" && at < 0)
        yield { expected: type === "order" ? `the order ${tools.join(", ")}` : `a call of ${name}`, actual };
    }
    if (type !== "args_contain") continue;
    const call = calls.find((each) => each.tool === tool);
    if (!call) yield { expected: `a call of ${tool}`, actual };
    for (const [key, wanted] of Object.entries(args)) {
      const given = call?.args?.[key];
      const expected = `${tool} to be called with ${key} ${printed(wanted)}`;
      if (given === undefined || !printsAlike(given, wanted))
        yield { expected, actual: JSON.stringify(call?.args ?? {}) };
    }
  }
}

function callsIn(log: string): Call[] {
  const text = readText(log);
  if (text === undefined) throw new Refusal(`the audit log ${log} cannot be read`);
  return text.split("\n").flatMap((line, index) => {
    const entry = line.trim() ? parseJson(line) : {};
    if (!isRecord(entry)) throw new Refusal(`${log}:${index + 1}: this line is not a JSON object`);
    return typeof entry.tool === "string" && entry.tool
      ? { tool: entry.tool, args: isRecord(entry.args) ? entry.args : undefined }
      : [];
  });
}
