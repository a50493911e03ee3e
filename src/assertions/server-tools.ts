import type { Tool } from "@modelcontextprotocol/client";
import { messageOf, Refusal } from "../model/refusal.ts";
import { plain, tail } from "../model/text.ts";
import { redactor } from "./client/server-settings.ts";
import type { Server } from "./format/assertion.ts";
import type { SuiteOptions } from "./judge.ts";
import type { Case } from "./suite.ts";
import { Workbench } from "./workbench.ts";

export async function toolsOf(server: Server, { fixture, timeoutMs, signal, env }: SuiteOptions): Promise<Tool[]> {
  const bench = new Workbench(server, fixture, env);
  try {
    return await bench.use(timeoutMs, signal, (requests) => requests.listTools());
  } catch (error) {
    const said = plain(redactor(server, env)(`${bench.errorOutput.trim()}\n${messageOf(error)}`)).trim();
    throw new Refusal(tail(said, { characters: 1000, lines: 10 }));
  } finally {
    await bench.close();
  }
}

export interface ToolCoverage {
  total: number;
  covered: number;
  percentage: number;
  covered_tools: { name: string; assertions: number }[];
  uncovered_tools: string[];
}

export function toolCoverage(tools: readonly Tool[], cases: readonly Case[]): ToolCoverage {
  const called = cases.map(({ assertion }) => (assertion?.assert ?? assertion?.assert_sampling)?.tool);
  const counted = tools
    .map(({ name }) => name)
    .sort()
    .map((name) => ({ name, assertions: called.filter((tool) => tool === name).length }));
  const covered = counted.filter(({ assertions }) => assertions > 0);
  return {
    total: tools.length,
    covered: covered.length,
    percentage: Math.floor((covered.length * 100) / Math.max(tools.length, 1)),
    covered_tools: covered,
    uncovered_tools: counted.flatMap(({ name, assertions }) => (assertions > 0 ? [] : name)),
  };
}
