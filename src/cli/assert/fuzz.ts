import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { assertionText, stemFor, writeUnlessThere } from "../../assertions/assertion-file.ts";
import type { Server } from "../../assertions/format/assertion.ts";
import { fuzz as fuzzServer } from "../../assertions/probe/fuzz.ts";
import { PROBE_TIMEOUT_MS } from "../../assertions/probe/probe.ts";
import { Secrets } from "../../assertions/secrets.ts";
import type { FuzzedTool } from "../../model/probe-results.ts";
import { Refusal } from "../../model/refusal.ts";
import { asLines, plural } from "../../model/text.ts";
import { fuzzJunit, fuzzMarkdown, fuzzText } from "../../render/probe-reports.ts";
import { digest } from "../../system/cache.ts";
import { writeText } from "../../system/writing.ts";
import type { Flags } from "./flags.ts";
import { leftOutLine, print, printError, printJson } from "./output.ts";

/** An assertion's time limit spans the server's start too. */
const START_MS = 15_000;

export async function fuzz(flags: Flags, signal: AbortSignal): Promise<void> {
  const [json, folder] = [flags.isOn("json"), flags.text("output")];
  const options = {
    ...flags.suiteOptions(signal, PROBE_TIMEOUT_MS),
    consent: flags.consent(),
    only: flags.list("tool"),
    strict: flags.isOn("strict"),
    runs: flags.integer("runs", 50, 1, 1_000_000),
    seed: flags.integer("seed", 0, -(2 ** 63), 2 ** 63) || Date.now() % 1_000_000 || 1,
  };
  const server = flags.server();
  const inFiles = new Secrets(options.env).inServer(server);
  function onTool(result: FuzzedTool): void {
    if (folder) saveFailures(result, inFiles, folder, options.timeoutMs);
    if (process.stderr.isTTY) printError(`${result.tool}: ${plural(result.runs, "call")}`);
  }
  const report = await fuzzServer(server, { ...options, onTool });
  report.server ||= flags.needed("server");

  if (json) printJson(report);
  else print(asLines([fuzzText(report), report.left_out.length > 0 && leftOutLine(report.left_out)]));
  const [junit, markdown] = [flags.text("junit"), flags.text("markdown") ?? process.env.GITHUB_STEP_SUMMARY];
  if (junit) writeText(junit, fuzzJunit(report));
  if (markdown) appendFileSync(markdown, fuzzMarkdown(report));
  if (report.summary.total_failures > 0) throw new Refusal(`${plural(report.summary.total_failures, "fault")} found`);
  if (report.tools.length === 0) throw new Refusal("no tool could be called, so nothing was checked");
}

/** Each file fails for as long as its fault is there, and is named by its input, so a later run adds no twin. */
function saveFailures({ tool, failures = [] }: FuzzedTool, server: Server, folder: string, timeoutMs: number): void {
  for (const failure of failures.filter(({ unconfirmed }) => !unconfirmed)) {
    const { args, fault } = failure;
    const id = digest(JSON.stringify([tool, args])).slice(0, 6);
    const expect = {
      no_fault: true,
      is_error: fault === "accepted_invalid" || undefined,
      answers_within: fault === "hang" ? `${timeoutMs / 1000}s` : undefined,
    };
    const assertion = { name: `${tool} copes with fuzzed input ${id}`, server, assert: { tool, args, expect } };
    failure.file = join(folder, `${stemFor(tool, new Set())}-${id}.yaml`);
    writeUnlessThere(failure.file, assertionText({ ...assertion, timeout: `${(timeoutMs + START_MS) / 1000}s` }));
  }
}
