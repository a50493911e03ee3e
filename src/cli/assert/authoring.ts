import { withOverride } from "../../assertions/client/server-settings.ts";
import type { Server } from "../../assertions/format/assertion.ts";
import { type SuiteOptions, serverOf } from "../../assertions/judge.ts";
import { toolCoverage, toolsOf } from "../../assertions/server-tools.ts";
import { type Comparison, compareSnapshots } from "../../assertions/snapshots.ts";
import { writeJson } from "../../assertions/stored-json.ts";
import { headerVariable, writeStubs, writeTemplate } from "../../assertions/stubs.ts";
import { loadCase } from "../../assertions/suite.ts";
import { Refusal } from "../../model/refusal.ts";
import { head, indent, plain, plural } from "../../model/text.ts";
import { BadFlag, type Flags } from "./flags.ts";

/** The commands that help to write a suite. */

const print = (text: string): void => console.log(plain(text));

export async function snapshot(flags: Flags, signal: AbortSignal): Promise<void> {
  const update = flags.isOn("update");
  const options = { ...flags.runOptions(signal), ignoreSkips: true };
  const comparisons = await compareSnapshots(flags.needed("suite"), flags.cases(), update, options);
  if (signal.aborted) throw new Refusal("interrupted");
  if (comparisons.length === 0) throw new Refusal("the suite has no tool call to take a snapshot of");
  reportSnapshots(comparisons, update);
}

function reportSnapshots(comparisons: readonly Comparison[], update: boolean): void {
  const short = (text = ""): string => head(text, { characters: 500, lines: 10 });
  for (const { name, state, detail, before, after } of comparisons) {
    const more = state === "CHANGED" ? `was: ${short(before)}\nnow: ${short(after)}` : detail;
    print(`  ${state.padEnd(7)} ${name}${more ? `\n${indent(more, "          ")}` : ""}`);
  }
  const count = (wanted: Comparison["state"]): number => comparisons.filter(({ state }) => state === wanted).length;
  print(
    `\nSnapshots${update ? " updated" : ""}: ${count("NEW")} new, ${count("CHANGED")} changed, ${count("MATCH")} matching`,
  );
  if (count("ERROR") > 0)
    throw new Refusal(`${plural(count("ERROR"), "assertion")} got no answer. Their snapshots are kept`);
  if (!update && count("MATCH") < comparisons.length)
    throw new Refusal("snapshots are missing or differ. Accept them with --update");
}

export async function coverage(flags: Flags, signal: AbortSignal): Promise<void> {
  const options = flags.suiteOptions(signal);
  const cases = flags.cases();
  const fault = cases.find((each) => each.fault)?.fault;
  if (fault) throw new Refusal(fault);
  const server = options.server
    ? serverFrom(flags)
    : serverOf(cases.find(({ assertion }) => assertion?.server)?.assertion, options);
  const result = toolCoverage(await toolsOf(server, options), cases);
  print(`Server exposes ${result.total} tools, ${result.covered} have assertions (${result.percentage}% coverage)`);
  for (const { name, assertions } of result.covered_tools) print(`  + ${name} (${plural(assertions, "assertion")})`);
  for (const name of result.uncovered_tools) print(`  - ${name}`);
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
    reportSnapshots(await compareSnapshots(folder, files.map(loadCase), true, options), true);
    return;
  }
  for (const { file, written } of writeTemplate(folder)) print(`  ${written ? "created" : "kept"} ${file}`);
  print(`\nRun it: assay assert run --suite ${folder} --fixture ${folder}/fixtures`);
}

/** Returns the files that it wrote. */
async function generateInto(folder: string, flags: Flags, options: SuiteOptions): Promise<string[]> {
  const server = serverFrom(flags);
  const settings = {
    fixture: options.fixture,
    overwrite: flags.isOn("overwrite"),
    includeWrites: flags.isOn("include-writes"),
  };
  const stubs = writeStubs(await toolsOf(server, options), server, folder, settings);
  for (const { file, written, skip } of stubs) {
    const warning = written && skip ? " (skip: the tool may write. See --include-writes)" : "";
    print(`  ${written ? "created" : "kept"} ${file}${warning}`);
  }
  const written = stubs.filter((stub) => stub.written).map(({ file }) => file);
  print(`\n${stubs.length} tools discovered, ${written.length} assertions created. Replace the TODO values in them.`);
  const variables = Object.keys(server.headers ?? {}).map(headerVariable);
  if (variables.length > 0)
    print(`No header's value is written down. Unless it names a variable, set: ${variables.join(", ")}`);
  return written;
}

function serverFrom(flags: Flags): Server {
  const given = flags.needed("server");
  const transport = flags.text("transport")?.toLowerCase();
  const pairs = flags
    .text("headers")
    ?.split(",")
    .map((pair) => /^\s*([^=\s]+)=(.*)$/.exec(pair)?.slice(1));
  if (pairs?.includes(undefined)) throw new BadFlag("--headers must be name=value pairs, separated by commas");
  const headers = pairs && Object.fromEntries(pairs as string[][]);
  if (transport === "http" || transport === "sse") return { transport, url: given, headers };
  if (transport && transport !== "stdio") throw new BadFlag("--transport must be stdio, http or sse");
  const server = withOverride({ headers }, given);
  return server.url ? server : { command: server.command, args: server.args?.length ? server.args : undefined };
}
