import { headerVariable } from "../../assertions/assertion-file.ts";
import { toolBlockOf } from "../../assertions/blocks.ts";
import { refuseUnknownTools } from "../../assertions/consent.ts";
import { type SuiteOptions, serverOf } from "../../assertions/judge.ts";
import { toolCoverage, toolsOf } from "../../assertions/server-tools.ts";
import { compareSnapshots } from "../../assertions/snapshots/compare.ts";
import { writeJson } from "../../assertions/stored-json.ts";
import { writeStubs, writeTemplate } from "../../assertions/stubs.ts";
import { loadCase } from "../../assertions/suite.ts";
import { Refusal } from "../../model/refusal.ts";
import { plural } from "../../model/text.ts";
import type { Flags } from "./flags.ts";
import { leftOutLine, print } from "./output.ts";
import { reportSnapshots } from "./snapshot.ts";

/** The commands that help to write a suite. */

export async function coverage(flags: Flags, signal: AbortSignal): Promise<void> {
  const options = flags.suiteOptions(signal);
  const cases = flags.cases();
  const fault = cases.find((each) => each.fault)?.fault;
  if (fault) throw new Refusal(fault);
  const server = options.server
    ? flags.server()
    : serverOf(cases.find(({ assertion }) => assertion?.server)?.assertion, options);
  const result = toolCoverage(await toolsOf(server, options), cases);
  print(`Server exposes ${result.total} tools, ${result.covered} have assertions (${result.percentage}% coverage)`);
  for (const { name, assertions } of result.covered_tools) print(`  + ${name} (${plural(assertions, "assertion")})`);
  const skipped = new Set(cases.map(({ assertion }) => assertion?.skip && toolBlockOf(assertion)?.tool));
  for (const name of result.uncovered_tools)
    print(`  - ${name}${skipped.has(name) ? " (its assertion is skipped)" : ""}`);
  const file = flags.text("coverage-json");
  if (file) writeJson(file, result);
}

export async function generate(flags: Flags, signal: AbortSignal): Promise<void> {
  await generateInto(flags.needed("output"), flags, flags.suiteOptions(signal));
}

export async function init(flags: Flags, signal: AbortSignal): Promise<void> {
  const [folder = "evals"] = flags.positionals;
  const options = flags.suiteOptions(signal);
  if (options.server) {
    const files = await generateInto(folder, flags, options);
    const settings = { ...options, update: true, consent: [], madeUp: true };
    reportSnapshots(await compareSnapshots(folder, files.map(loadCase), settings), true);
    return;
  }
  for (const { file, written } of writeTemplate(folder)) print(`  ${written ? "created" : "kept"} ${file}`);
  print(`\nRun it: assay assert run --suite ${folder} --fixture ${folder}/fixtures`);
}

/** Returns the files that it wrote and that are not skipped. */
async function generateInto(folder: string, flags: Flags, options: SuiteOptions): Promise<string[]> {
  const server = flags.server();
  const settings = { fixture: options.fixture, overwrite: flags.isOn("overwrite"), consent: flags.consent() };
  const tools = await toolsOf(server, options);
  refuseUnknownTools(settings.consent, tools);
  const stubs = writeStubs(tools, server, folder, settings);
  for (const { file, written } of stubs) print(`  ${written ? "created" : "kept"} ${file}`);
  const written = stubs.filter((stub) => stub.written);
  print(
    `\n${stubs.length} tools discovered, ${written.length} assertions created. Their arguments are made up: put in real ones.`,
  );
  const skipped = written.filter(({ skip }) => skip).map(({ tool }) => tool);
  if (skipped.length > 0) print(leftOutLine(skipped));
  const variables = Object.keys(server.headers ?? {}).map(headerVariable);
  if (variables.length > 0)
    print(`No header's value is written down. Unless it names a variable, set: ${variables.join(", ")}`);
  return written.flatMap(({ file, skip }) => (skip ? [] : file));
}
