import manifest from "../../../package.json" with { type: "json" };
import { assertionShape } from "../../assertions/format/assertion.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { shutdownSignal } from "../../system/shutdown.ts";
import { engine } from "./engine.ts";
import { flagLines } from "./flag-help.ts";
import { BadFlag, Flags } from "./flags.ts";
import { printError } from "./output.ts";
import { report } from "./report.ts";
import { ci, run } from "./run.ts";

interface Subcommand {
  /** Absent for those that only Assay's own parts call. */
  about?: string;
  flags: string;
  /** Flags that it refuses by name. */
  refuses?: string[];
  act(flags: Flags, signal: AbortSignal): Promise<void> | void;
}

const SUITE = "suite filter fixture server docker timeout jobs";
const REPORTS = "junit markdown badge baseline save-baseline reuse-server";
const SERVER = "server transport headers fixture timeout";
const CONSENT = "include-writes include-tools";

/** Loads a command's code only when it runs, so that `run` starts quickly. */
const lazy =
  <Name extends string>(load: () => Promise<Record<NoInfer<Name>, Subcommand["act"]>>, name: Name): Subcommand["act"] =>
  async (flags, signal) =>
    (await load())[name](flags, signal);

const SUBCOMMANDS: Record<string, Subcommand> = {
  run: { about: "Run a suite", flags: `${SUITE} trials json ${REPORTS}`, refuses: ["fix"], act: run },
  ci: {
    about: "Run a suite against a threshold or a baseline",
    flags: `${SUITE} threshold fail-on-regression ${REPORTS}`,
    refuses: ["fix"],
    act: ci,
  },
  audit: {
    about: "Check a server with no files: crashes, hangs, leaks and broken results",
    flags: `${SERVER} docker json output ${CONSENT}`,
    act: lazy(() => import("./audit.ts"), "audit"),
  },
  fuzz: {
    about: "Call each tool with boundary and random inputs",
    flags: `${SERVER} runs seed tool strict json junit markdown output ${CONSENT}`,
    act: lazy(() => import("./fuzz.ts"), "fuzz"),
  },
  snapshot: {
    about: "Compare answers with stored ones",
    flags: `${SUITE} update ${CONSENT}`,
    act: lazy(() => import("./snapshot.ts"), "snapshot"),
  },
  coverage: {
    about: "List the tools that have no assertion",
    flags: "suite server fixture timeout coverage-json",
    act: lazy(() => import("./authoring.ts"), "coverage"),
  },
  lint: {
    about: "Check the tool list for defects and breaking changes",
    flags: `${SERVER} json threshold strict skip-rules fix baseline save-baseline call-tools max-response-kb detect-nondeterminism ${CONSENT}`,
    act: lazy(() => import("./lint.ts"), "lint"),
  },
  generate: {
    about: "Write a stub for each tool",
    flags: `${SERVER} output overwrite ${CONSENT}`,
    act: lazy(() => import("./authoring.ts"), "generate"),
  },
  init: {
    about: "Start a suite in a folder (default: evals)",
    flags: `${SERVER} ${CONSENT}`,
    act: lazy(() => import("./authoring.ts"), "init"),
  },
  watch: {
    about: "Run a suite again whenever it or its server changes",
    flags: `${SUITE} reuse-server interval watch`,
    act: lazy(() => import("./watch.ts"), "watch"),
  },
  intercept: {
    about: "Stand between a client and a server, to check or record their calls",
    flags: `server trajectory output timeout ${CONSENT}`,
    act: lazy(() => import("./intercept.ts"), "intercept"),
  },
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
  const lines = shown.flatMap(([name, { about, flags }]) => [
    `  ${name.padEnd(9)} ${about}`,
    ...(only && flags ? flagLines(name, flags.split(" ")) : []),
  ]);
  const more = only ? [] : ["", "assay assert COMMAND --help gives its flags."];
  return [`Usage: assay assert ${only ?? "COMMAND"} [flags]`, "", ...lines, ...more].join("\n");
}

/** `assay assert`. It has mcp-assert's flags and exit codes: 1 for any failure, 2 for a bad flag (1 in `intercept`). */
export async function main([name = "", ...args]: string[]): Promise<void> {
  process.stdout.on("error", () => {});
  try {
    if (/^(help|-h|--?help)$/.test(name)) return console.log(help());
    if (name === "matrix")
      throw new Refusal("assay assert does not offer matrix, because it serves one language server only");
    const key = name === "--version" ? "version" : name;
    const subcommand = Object.hasOwn(SUBCOMMANDS, key) && SUBCOMMANDS[key];
    if (!subcommand) throw new Refusal(`${name ? `unknown command "${name}"` : "a command is needed"}\n${help()}`);
    const flags = new Flags(args, subcommand.flags.split(" "), subcommand.refuses);
    if (flags.isOn("help")) return console.log(help(name));
    const stray = flags.positionals[name === "init" ? 1 : 0];
    if (stray) throw new BadFlag(`unexpected argument "${stray}". A suite goes after --suite`);
    await subcommand.act(flags, shutdownSignal());
  } catch (error) {
    printError(`error: ${messageOf(error)}`);
    process.exitCode = error instanceof BadFlag && name !== "intercept" ? 2 : 1;
  }
}
