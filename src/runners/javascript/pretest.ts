// Runs what a test script runs before its runner: `pretest`, and commands such as a build.
import { join } from "node:path";
import { Refusal } from "../../model/refusal.ts";
import { cut, plain, some, tail } from "../../model/text.ts";
import type { Node } from "../../project/node.ts";
import { readManifest } from "../../project/node-package.ts";
import { pnpFileOf, yarnOf } from "../../project/plug-n-play.ts";
import { scriptEnvironment } from "../../project/script-environment.ts";
import { settingsFor } from "../../project/settings.ts";
import { withoutRepository } from "../../system/git.ts";
import { OutputFile } from "../../system/output-file.ts";
import { type Command, supervise } from "../../system/supervisor.ts";
import type { Job } from "../runner.ts";
import { BuildRecord } from "./build-record.ts";
import { purposeOf } from "./known-commands.ts";
import { packageVariables, type Statement } from "./script-statements.ts";
import type { Invocation } from "./test-script.ts";

export interface Pretest {
  /** The files that it is known to write. They are up to date now. */
  outputs: string[];
  /** Names the commands that may matter to the tests and were not run. */
  caveat?: string;
}

/** What these set in the script's shell does not reach the runner. */
const SOURCES_FILE = /^(\.|source) /;
const ONLY_PRINTS = /^(echo|printf|true|set)\b[^>|]*$/;

export async function runPretest(job: Job, { before, others }: Invocation, node: Node): Promise<Pretest> {
  const folder = job.step?.folder ?? job.home;
  const isOn = settingsFor(folder, job.workspace).find(({ pretest }) => pretest !== undefined)?.pretest ?? true;
  const matters = (statement: Statement, purposes: string[]): boolean =>
    purposes.includes(purposeOf(statement, folder)) && !ONLY_PRINTS.test(statement.text);
  const due = before.filter((each) => isOn && matters(each, ["unknown"]) && !SOURCES_FILE.test(each.text));
  const notRun = [...before, ...others]
    .filter((each) => !due.includes(each) && matters(each, ["unknown", "other tests"]))
    .map(({ text }) => cut(text, 60));
  const caveat = notRun.length > 0 && !job.listing ? `Not run from the test script: ${some(notRun)}` : undefined;
  if (due.length === 0) return { outputs: [], caveat };

  const commands = due.map((statement) => ({ statement, command: commandFor(statement, folder, job, node) }));
  const record = new BuildRecord(
    commands.map(({ command }) => command),
    job,
  );
  if (!record.isUpToDate) {
    record.forget();
    for (const [index, { statement, command }] of commands.entries()) await run(statement, command, index, job);
    await record.remember();
  }
  return { outputs: record.outputs, caveat };
}

function commandFor({ script, text, context, env: given }: Statement, cwd: string, job: Job, node: Node): Command {
  const variables = { ...packageVariables(readManifest(cwd), script), npm_package_json: join(cwd, "package.json") };
  const all = { ...scriptEnvironment(cwd, job.workspace, node), INIT_CWD: cwd, ...variables, ...given };
  const env = job.workspace.original ? withoutRepository(all) : all;
  const line = [...context, text].join(" && ");
  const pnpFile = pnpFileOf(cwd);
  if (!pnpFile) return { program: line, args: [], shell: true, cwd, env };
  // Only Yarn can put the commands of archived packages on the path.
  const [program = "", ...lead] = yarnOf(pnpFile, node.path);
  return { program, args: [...lead, "exec", line], cwd, env };
}

async function run({ script, text, mayFail }: Statement, command: Command, index: number, job: Job): Promise<void> {
  const output = new OutputFile(join(job.scratch, `pretest-${index}`));
  try {
    const { descriptor } = output;
    const supervision = { ...job.limits, stdout: descriptor, stderr: descriptor, onTick: () => output.trim() };
    const { exitCode, signal, startError, stoppedFor } = await supervise(command, supervision);
    if (exitCode === 0 || (mayFail && !stoppedFor)) return;
    const how = stoppedFor
      ? "did not end in time"
      : (startError ?? (signal ? `was killed by ${signal}` : `exited ${exitCode}`));
    const printed = tail(plain(output.end()).trim(), { characters: 1500, lines: 20 });
    throw new Refusal(`No test ran, because "${cut(text, 200)}" in the ${script} script ${how}.\n${printed}`.trim());
  } finally {
    output.close();
  }
}
