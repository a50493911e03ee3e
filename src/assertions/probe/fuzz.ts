import type { FuzzedTool, FuzzReport } from "../../model/probe-results.ts";
import { type Consent, mayCall, refuseUnknownTools } from "../consent.ts";
import { fileInFixture } from "../fixture.ts";
import type { Server } from "../format/assertion.ts";
import type { SuiteOptions } from "../judge.ts";
import { fuzzTool, type ToolSettings } from "./fuzz-tool.ts";
import { Probe } from "./probe.ts";

export interface FuzzOptions extends SuiteOptions, Omit<ToolSettings, "fixtureFile"> {
  consent: Consent;
  /** Only these tools. To name one is to allow it. */
  only: readonly string[];
  onTool?(result: FuzzedTool): void;
}

export async function fuzz(server: Server, options: FuzzOptions): Promise<FuzzReport> {
  const { consent, only, seed, runs } = options;
  const probe = new Probe(server, options);
  try {
    const { name = "", tools, fault } = await probe.list();
    for (const names of [consent, only]) refuseUnknownTools(names, tools);
    const wanted = tools.filter((tool) => only.length === 0 || only.includes(tool.name));
    const callable = wanted.filter((tool) => only.length > 0 || mayCall(tool.name, tools, consent));
    const settings = { ...options, fixtureFile: fileInFixture(options.fixture) };
    const results: FuzzedTool[] = [];
    const problems = fault ? [fault] : [];
    for (const [at, tool] of callable.entries()) {
      if (!(await probe.connects())) {
        const rest = callable.slice(at).map((each) => each.name);
        problems.push({ kind: "died", message: `the server did not come back. Not reached: ${rest.join(", ")}` });
        break;
      }
      const result = await fuzzTool(probe, tool, settings);
      results.push(result);
      options.onTool?.(result);
    }
    return {
      server: name,
      transport: server.transport || "stdio",
      seed,
      runs_per_tool: runs,
      tools: results,
      summary: summaryOf(results, problems),
      problems,
      left_out: wanted.flatMap((tool) => (callable.includes(tool) ? [] : tool.name)),
    };
  } finally {
    await probe.close();
  }
}

function summaryOf(tools: readonly FuzzedTool[], problems: FuzzReport["problems"]): FuzzReport["summary"] {
  const statuses = [
    ...tools.flatMap(({ failures = [] }) => failures.map(({ status }) => status)),
    ...problems.map(({ kind }) => (kind === "died" ? "crash" : "protocol")),
  ];
  const count = (wanted: string): number => statuses.filter((status) => status === wanted).length;
  return {
    tools_tested: tools.length,
    total_runs: tools.reduce((sum, { runs }) => sum + runs, 0),
    total_passed: tools.reduce((sum, { passed }) => sum + passed, 0),
    total_failures: statuses.length,
    crashes: count("crash"),
    timeouts: count("timeout"),
    protocol_errors: count("protocol"),
  };
}
