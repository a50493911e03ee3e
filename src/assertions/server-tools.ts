import type { Tool } from "@modelcontextprotocol/client";
import { messageOf, Refusal } from "../model/refusal.ts";
import { asLines, cut } from "../model/text.ts";
import { redactor } from "./client/server-settings.ts";
import type { Server } from "./format/assertion.ts";
import type { SuiteOptions } from "./judge.ts";
import type { Case } from "./suite.ts";
import { Workbench } from "./workbench.ts";

export interface Listing {
  /** The name that the server announces. */
  name?: string;
  tools: Tool[];
  /** The protocol revision that was agreed. */
  protocol?: string;
}

/** Refuses a server that does not start or list its tools, with what it printed. */
export async function listOn(
  bench: Workbench,
  server: Server,
  { timeoutMs, signal, env }: Pick<SuiteOptions, "timeoutMs" | "signal" | "env">,
): Promise<Listing> {
  try {
    return await bench.use(timeoutMs, signal, async (requests) => {
      const { client } = requests.session;
      const tools = await requests.listTools();
      return { name: client.getServerVersion()?.name, tools, protocol: client.getNegotiatedProtocolVersion() };
    });
  } catch (error) {
    const redact = redactor(server, env);
    throw new Refusal(asLines([cut(redact(messageOf(error)), 1000), ...bench.outputLines(redact)]));
  }
}

export async function toolsOf(server: Server, options: SuiteOptions): Promise<Tool[]> {
  const bench = new Workbench(server, options.fixture, options.env);
  return (await listOn(bench, server, options).finally(() => bench.close())).tools;
}

/** The size of definitions in a model's context, at four bytes of JSON to a token. */
export const estimatedTokens = (definitions: Tool | readonly Tool[]): number =>
  Math.ceil(Buffer.byteLength(JSON.stringify(definitions)) / 4);

export interface ToolCoverage {
  total: number;
  covered: number;
  percentage: number;
  covered_tools: { name: string; assertions: number }[];
  uncovered_tools: string[];
}

export function toolCoverage(tools: readonly Tool[], cases: readonly Case[]): ToolCoverage {
  const active = cases.filter(({ assertion }) => !assertion?.skip);
  const called = active.map(({ assertion }) => (assertion?.assert ?? assertion?.assert_sampling)?.tool);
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
