import type { AssertionsExtra } from "../../../protocol/assertions.ts";
import { OWN_NODE } from "../../project/node.ts";
import type { Project } from "../../project/project.ts";
import { findEnvironment } from "../../project/python.ts";
import { scriptEnvironment } from "../../project/script-environment.ts";
import { isFolder, readText, realPath } from "../../system/files.ts";
import { executablePath } from "../../system/installation.ts";
import { ownConfig } from "../configs.ts";
import { namePattern } from "../filters.ts";
import { nodeDecoder, SHARED_EVENTS } from "../javascript/decoder.ts";
import { nodeLaunch } from "../javascript/launch.ts";
import { DIRECT } from "../javascript/scripts/test-script.ts";
import type { Job } from "../job.ts";
import { COMMON_OPTIONS } from "../options.ts";
import { Confidence, type Language, type Launch, type Runner } from "../runner.ts";
import { flagsFor } from "../split-arguments.ts";

const BLOCK = /^(assert(_\w+)?|trajectory) *:/m;

const YAML: Language = {
  name: "yaml",
  reads: () => false,
  testFile: /(?!)/,
  definesTests: (text) => BLOCK.test(text) && /^(server|trace) *:/m.test(text),
  configs: [ownConfig(/^\.snapshots\.json$/)],
  needsPackage: true,
  standsAlone: (path, project) => holdsAssertions(path, project, 3),
  interpreter: async () => OWN_NODE,
};

/** YAML assertions against MCP servers. They start servers, so they run only when a path names them or they are alone. */
export const assertions: Runner = {
  name: "assertions",
  language: YAML,
  options: COMMON_OPTIONS,
  detect: () => ({ confidence: Confidence.none }),
  command,
  decoder: (job) => nodeDecoder(job, SHARED_EVENTS),
  versions: async () => [{ name: "assertions" }],
};

const holdsAssertions = (path: string, project: Project, depth: number): boolean =>
  (isFolder(path) ? [...project.folder(path).walk(depth)] : [path]).some(
    (file) => /\.ya?ml$/.test(file) && BLOCK.test(readText(file) ?? ""),
  );

async function command(job: Job): Promise<Launch> {
  const { folder, options } = job;
  const { maxfail, workers, testTimeout, args = [] } = options;
  // A project's root has other YAML files too.
  const inRoot = job.targets.length > 0 ? [] : [...folder.files, ...folder.children.map(({ path }) => path)];
  const found = inRoot.filter((path) => holdsAssertions(path, folder.project, 2)).map(realPath);
  const extra: AssertionsExtra = { found, namePattern: namePattern(options), maxfail };
  const flags = flagsFor({ jobs: workers, timeout: testTimeout && `${testTimeout}ms` });
  // A server that is started as `python` means the project's, and no client activates that.
  const python = await findEnvironment(job.tree.original(folder), job.limits).catch(() => undefined);
  const env = python && scriptEnvironment(folder, job.interpreter, job.tree.pythonVariables(python, folder));
  return nodeLaunch(job, DIRECT, [executablePath(), "assert", "report", ...flags, ...args], extra, env);
}
