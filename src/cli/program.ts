import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { Refusal } from "../model/refusal.ts";
import { Project } from "../project/project.ts";
import { Standbys } from "../system/standbys.ts";
import { seconds } from "../tools/arguments.ts";
import { selectTools } from "../tools/catalogue.ts";
import { checkCommand } from "../tools/checks.ts";
import { coverageCommand } from "../tools/coverage.ts";
import { details } from "../tools/details.ts";
import { discoverTests } from "../tools/discover-tests.ts";
import { doctor } from "../tools/doctor.ts";
import { executeTests } from "../tools/execute-tests.ts";
import { inspect } from "../tools/inspect.ts";
import { LongCalls } from "../tools/long-calls.ts";
import { merge } from "../tools/merge.ts";
import { mutateCommand } from "../tools/mutate.ts";
import { errorReply } from "../tools/tool.ts";
import { verifyCommand } from "../tools/verify.ts";
import { addInitCommand } from "./init/command.ts";
import { addSkillCommand } from "./skill.ts";
import { addToolCommand, collect, print, type ToolCommand } from "./tool-command.ts";
import { addWatchCommand } from "./watch/command.ts";

const COMMANDS: ToolCommand[] = [
  { name: "discover", tool: discoverTests, positional: "path" },
  {
    name: "test",
    tool: executeTests,
    positional: "node_ids",
    shortFlags: { keywords: "-k", markers: "-m", failfast: "-x", changed_only: "--changed", workers: "-n" },
    junit: true,
  },
  { name: "merge", tool: merge, positional: "files", junit: true },
  { name: "coverage", tool: coverageCommand, positional: "path" },
  { name: "lint", tool: checkCommand("lint", "Run the project's linters. Changes no file."), positional: "paths" },
  {
    name: "format",
    tool: checkCommand("format", "List the files that the project's formatters would change."),
    positional: "paths",
  },
  { name: "types", tool: checkCommand("types", "Run the project's type checkers."), positional: "paths" },
  { name: "verify", tool: verifyCommand, positional: "path", annotates: true },
  { name: "inspect", tool: inspect, positional: "node_ids", shortFlags: { expressions: "-e" } },
  { name: "mutate", tool: mutateCommand, positional: "path" },
  { name: "details", tool: details, positional: "id" },
  { name: "doctor", tool: doctor, positional: "path" },
];

export async function main(argv: string[]): Promise<void> {
  const dashes = argv.includes("--") ? argv.indexOf("--") : argv.length;
  const own = argv.slice(0, dashes);
  const program = new Command("assay")
    .description(manifest.description)
    .version(manifest.version)
    .option("--root <dir>", "The project; default: $ASSAY_PROJECT_DIR or the working folder")
    .option("--allow <dir>", "A folder outside the root that calls may name; repeatable", collect)
    .option("--no-record", "Do not record what tests depend on; changed_only needs that")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  addServeCommand(program);
  // Deriving every command's flags would add a tenth to the server's start.
  const isNeeded = (name: string): boolean => own.some((word) => [name, "help", "-h", "--help"].includes(word));
  for (const spec of COMMANDS) if (isNeeded(spec.name)) addToolCommand(program, spec, argv.slice(dashes + 1));
  if (isNeeded("watch")) addWatchCommand(program, argv.slice(dashes + 1));
  addInitCommand(program);
  addSkillCommand(program);
  program
    .command("assert")
    .description("Run YAML assertions against MCP servers. It must come first: see assay assert help")
    .action(() => {
      throw new Refusal("assert must be the first word, and takes neither --root nor --allow.");
    });
  program
    .command("hook")
    .description("Answer an agent client's start or stop event. It must come first: see assay hook --help")
    .allowExcessArguments()
    .allowUnknownOption()
    .action(() => {
      throw new Refusal("hook must be the first word.");
    });

  // A reader such as `head` may leave early.
  process.stdout.on("error", () => {});
  try {
    await program.parseAsync(own, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    if (!(error instanceof CommanderError || error instanceof Refusal)) throw error;
    const reply = errorReply(error.message.replace(/^error: /, ""));
    if (own.includes("--json")) return print(reply, true);
    console.error(reply.text);
    process.exitCode = 2;
  }
}

function addServeCommand(program: Command): void {
  const command = program
    .command("serve", { isDefault: true })
    .description("Serve the tools over MCP on standard input and output (the default)")
    .option("--tools <names...>", "Tools or presets to offer, separated by commas or spaces")
    .option("--no-standby", "Do not start the next run's process early")
    .option(
      "--max-wait <seconds>",
      "Answer running after so long, and go on in the background",
      inSeconds("--max-wait"),
    )
    .option("--timeout <seconds>", "The limit of a call that gives none; default 300", inSeconds("--timeout"))
    .allowExcessArguments()
    .action(async () => {
      const names = [...COMMANDS.map(({ name }) => name), "watch", "init", "hook", "assert", "skill", "serve"];
      if (command.args[0]) throw new Refusal(`Unknown command "${command.args[0]}". Use: ${names.join(", ")}.`);
      const flags = command.optsWithGlobals<{
        tools?: string[];
        root?: string;
        allow?: string[];
        record: boolean;
        standby: boolean;
        maxWait?: number;
        timeout?: number;
      }>();
      const tools = selectTools((flags.tools ?? []).flatMap((names) => names.split(/[\s,]+/)).filter(Boolean));
      const project = new Project({ ...flags, env: process.env });
      // Loaded late: the other commands start faster without the MCP SDK.
      const { serve } = await import("../mcp/server.ts");
      serve(tools, {
        project,
        record: flags.record,
        standbys: flags.standby ? new Standbys() : undefined,
        timeoutSeconds: flags.timeout,
        longCalls: flags.maxWait ? new LongCalls(flags.maxWait) : undefined,
      });
    });
}

const inSeconds =
  (flag: string) =>
  (given: string): number => {
    const parsed = seconds().safeParse(given);
    if (parsed.success) return parsed.data;
    throw new Refusal(`${flag}: "${given}" is not a number of seconds from above 0 to a day.`);
  };
