import { resolve } from "node:path";
import type { Tool } from "@modelcontextprotocol/client";
import { mayCall, refuseUnknownTools } from "../../assertions/consent.ts";
import { fileInFixture } from "../../assertions/fixture.ts";
import { readToolBaseline, saveToolBaseline } from "../../assertions/lint/baseline-file.ts";
import { breakingChanges } from "../../assertions/lint/breaking-changes.ts";
import { callFindings } from "../../assertions/lint/call-rules.ts";
import { toolListFindings } from "../../assertions/lint/tool-rules.ts";
import { PROBE_TIMEOUT_MS, Probe } from "../../assertions/probe/probe.ts";
import {
  countSeverities,
  type Finding,
  graded,
  type LintResult,
  RETIRED,
  RULES,
  SERVER,
} from "../../model/lint-findings.ts";
import { Refusal } from "../../model/refusal.ts";
import { detailOf } from "../../model/server-faults.ts";
import { plural } from "../../model/text.ts";
import { fixesJson, lintJson, lintText } from "../../render/lint-report.ts";
import { realPath } from "../../system/files.ts";
import type { Flags } from "./flags.ts";
import { leftOutLine, print, printError, printJson } from "./output.ts";

const MOST = 1_000_000;

export async function lint(flags: Flags, signal: AbortSignal): Promise<void> {
  const [json, isStrict, fix] = [flags.isOn("json"), flags.isOn("strict"), flags.isOn("fix")];
  const threshold = flags.integer("threshold", 0, 0, MOST);
  const skipped = flags.list("skip-rules");
  for (const code of skipped.filter((each) => !Object.hasOwn(RULES, each) && !RETIRED.includes(each)))
    printError(`--skip-rules: there is no code ${code}`);
  const { baseline, saveTo, savesOverBaseline } = baselinesOf(flags);

  const { name, tools, called, notCalled } = await examine(flags, signal);
  const breaks = breakingChanges(baseline, tools);
  const findings = graded([...breaks, ...toolListFindings(tools), ...called], skipped, isStrict);
  const result: LintResult = { server: name || flags.needed("server"), tools: tools.length, findings, notCalled };
  if (json) printJson(fix ? fixesJson(result) : lintJson(result));
  else print(lintText(result));

  // Standard output may be JSON.
  const say = json ? printError : print;
  if (notCalled?.length) say(leftOutLine(notCalled));
  if (saveTo && tools.length === 0) say(`${saveTo} is not written, because the server lists no tools`);
  else if (savesOverBaseline && breaks.length > 0)
    say(`${saveTo} is kept as it was, because of ${plural(breaks.length, "breaking change")}`);
  else if (saveTo) {
    saveToolBaseline(saveTo, tools);
    say(`Saved ${plural(tools.length, "tool")} to ${saveTo}`);
  }
  if (countSeverities(findings).errors > 0) process.exitCode = 1;
  else if (threshold > 0 && findings.length > threshold)
    throw new Refusal(`${findings.length} findings exceed the threshold of ${threshold}`);
}

/** Refuses a wrong file under either flag before the server starts. */
function baselinesOf(flags: Flags): { baseline: Tool[]; saveTo?: string; savesOverBaseline: boolean } {
  const [file, saveTo] = [flags.text("baseline"), flags.text("save-baseline")];
  if (saveTo) readToolBaseline(saveTo);
  const baseline = file ? readToolBaseline(file) : [];
  const savesOverBaseline = Boolean(file && saveTo && realPath(resolve(file)) === realPath(resolve(saveTo)));
  if (!baseline && !savesOverBaseline)
    throw new Refusal(`the baseline ${file} does not exist. Make it with --save-baseline`);
  return { baseline: baseline ?? [], saveTo, savesOverBaseline };
}

/** Lists the server's tools and, if a flag asks for it, calls those that may be called. */
async function examine(
  flags: Flags,
  signal: AbortSignal,
): Promise<{ name?: string; tools: Tool[]; called: Finding[]; notCalled?: string[] }> {
  const options = flags.suiteOptions(signal, PROBE_TIMEOUT_MS);
  const consent = flags.consent();
  const mostKib = flags.integer("max-response-kb", 100, 0, MOST);
  const checks = {
    mostKib: flags.isOn("call-tools") ? mostKib : undefined,
    repeats: flags.isOn("detect-nondeterminism"),
    fixtureFile: fileInFixture(options.fixture),
  };
  const probe = new Probe(flags.server(), options);
  try {
    const { name, tools, fault } = await probe.list();
    refuseUnknownTools(consent, tools);
    if (checks.mostKib === undefined && !checks.repeats) return { name, tools, called: [] };
    const called: Finding[] = fault ? [{ tool: SERVER, code: "E302", detail: detailOf(fault) }] : [];
    const notCalled: string[] = [];
    for (const tool of new Map(tools.map((each) => [each.name, each])).values()) {
      if (mayCall(tool.name, tools, consent)) called.push(...(await callFindings(probe, tool, checks)));
      else notCalled.push(tool.name);
    }
    return { name, tools, called, notCalled };
  } finally {
    await probe.close();
  }
}
