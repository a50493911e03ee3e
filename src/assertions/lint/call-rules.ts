import { isDeepStrictEqual } from "node:util";
import type { Tool } from "@modelcontextprotocol/client";
import type { Answer } from "../../model/assertion-results.ts";
import type { Finding } from "../../model/lint-findings.ts";
import { detailOf } from "../../model/server-faults.ts";
import { sampleArguments } from "../inputs/sample.ts";
import type { Probe } from "../probe/probe.ts";

export interface CallChecks {
  /** Absent if sizes are not checked. */
  mostKib?: number;
  repeats: boolean;
  fixtureFile?: string;
}

/** Calls a tool with made-up arguments. The caller has made sure that it may. */
export async function callFindings(probe: Probe, definition: Tool, checks: CallChecks): Promise<Finding[]> {
  const tool = definition.name;
  const args = sampleArguments(definition, checks.fixtureFile);
  const calledWith = (text: string): string => `called with ${probe.excerpt(JSON.stringify(args))}: ${text}`;
  const answers: Answer[] = [];
  const findings: Finding[] = [];
  for (let left = checks.repeats ? 3 : 1; left > 0 && findings.length === 0; left--) {
    const { answer, fault } = await probe.call(definition, args, left === 1);
    if (answer && !answer.isError) answers.push(answer);
    if (fault) findings.push({ tool, code: "E302", detail: calledWith(detailOf(fault)) });
    else if (!answer || answer.isError) {
      const reason = answer ? probe.excerpt(answer.text) : "still at work when the time was up";
      findings.push({ tool, code: "W301", detail: calledWith(reason) });
    }
  }
  const kib = Math.max(0, ...answers.map(kibOf));
  if (kib > (checks.mostKib ?? Infinity))
    findings.push({ tool, code: "E301", detail: `${kib} KiB, over the limit of ${checks.mostKib}` });
  if (answers.some((answer) => !isDeepStrictEqual(answer, answers[0]))) findings.push({ tool, code: "W107" });
  return findings;
}

/** A client gives the model either form. */
const kibOf = ({ text, structured }: Answer): number =>
  Math.floor(Math.max(Buffer.byteLength(text), Buffer.byteLength(JSON.stringify(structured) ?? "")) / 1024);
