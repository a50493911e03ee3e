import manifest from "../../../package.json" with { type: "json" };
import { assertionShape } from "../../assertions/format/assertion.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { plain } from "../../model/text.ts";
import { shutdownSignal } from "../../system/shutdown.ts";
import { coverage, generate, init, snapshot } from "./authoring.ts";
import { engine } from "./engine.ts";
import { BadFlag, Flags } from "./flags.ts";
import { report } from "./report.ts";
import { ci, run } from "./run.ts";

interface Subcommand {
  /** Absent for those that only Assay's own parts call. */
  about?: string;
  flags: string;
  act(flags: Flags, signal: AbortSignal): Promise<void> | void;
}

const SUITE = "suite fixture server docker timeout jobs";
const REPORTS = "junit markdown badge baseline save-baseline reuse-server fix";
const NOT_OFFERED = ["audit", "fuzz", "lint", "watch", "matrix", "intercept"];

const SUBCOMMANDS: Record<string, Subcommand> = {
  run: { about: "Run a suite", flags: `${SUITE} trials json ${REPORTS}`, act: run },
  ci: {
    about: "Run a suite against a threshold or a baseline",
    flags: `${SUITE} threshold fail-on-regression ${REPORTS}`,
    act: ci,
  },
  snapshot: { about: "Compare answers with stored ones", flags: `${SUITE} update`, act: snapshot },
  coverage: {
    about: "List the tools that have no assertion",
    flags: "suite server fixture timeout coverage-json",
    act: coverage,
  },
  generate: {
    about: "Write a stub for each tool",
    flags: "server output fixture timeout overwrite include-writes transport headers",
    act: generate,
  },
  init: { about: "Start a suite in a folder (default: evals)", flags: "server fixture timeout", act: init },
  schema: { about: "Print the JSON Schema of an assertion file", flags: "", act: printSchema },
  version: { flags: "", act: () => console.log(`assay ${manifest.version}`) },
  engine: { flags: "fixture server timeout", act: engine },
  report: { flags: "fixture server docker timeout jobs reuse-server", act: report },
};

function printSchema(): void {
  // Any key may hold an anchor at the top level, which a schema cannot see.
  const schema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Assay assertion",
    ...assertionShape.schema,
    additionalProperties: { type: ["object", "array"] },
  };
  console.log(JSON.stringify(schema, null, 2));
}

function help(only?: string): string {
  const shown = Object.entries(SUBCOMMANDS).filter(([name, { about }]) => about && name === (only ?? name));
  const lines = shown.map(
    ([name, { about, flags }]) =>
      `  ${name.padEnd(9)} ${about}${flags && `\n            ${flags.replace(/\S+/g, "--$&")}`}`,
  );
  return ["Usage: assay assert COMMAND [flags]", "", ...lines].join("\n");
}

/** `assay assert`. It has mcp-assert's flags and exit codes: 1 for any failure, 2 for a bad flag. */
export async function main([name = "", ...args]: string[]): Promise<void> {
  process.stdout.on("error", () => {});
  try {
    if (/^(help|-h|--?help)$/.test(name)) return console.log(help());
    if (NOT_OFFERED.includes(name)) throw new Refusal(`assay assert does not offer ${name} yet`);
    const key = name === "--version" ? "version" : name;
    const subcommand = Object.hasOwn(SUBCOMMANDS, key) && SUBCOMMANDS[key];
    if (!subcommand) throw new Refusal(`${name ? `unknown command "${name}"` : "a command is needed"}\n${help()}`);
    const flags = new Flags(args, subcommand.flags.split(" "));
    if (flags.isOn("help")) return console.log(help(name));
    const stray = flags.positionals[name === "init" ? 1 : 0];
    if (stray) throw new BadFlag(`unexpected argument "${stray}". A suite goes after --suite`);
    await subcommand.act(flags, shutdownSignal());
  } catch (error) {
    console.error(plain(`error: ${messageOf(error)}`));
    process.exitCode = error instanceof BadFlag ? 2 : 1;
  }
}
