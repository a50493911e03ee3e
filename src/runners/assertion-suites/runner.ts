import { join } from "node:path";
import type { AssertionsExtra } from "../../../protocol/assertions.ts";
import { sourceFolders } from "../../project/folders.ts";
import { OWN_NODE } from "../../project/node.ts";
import { entriesOf, isFolder, readText } from "../../system/files.ts";
import { executablePath } from "../../system/installation.ts";
import { namePattern } from "../javascript/filters.ts";
import { nodeLaunch } from "../javascript/launch.ts";
import { DIRECT } from "../javascript/test-script.ts";
import { Claim, COMMON_OPTIONS, type Job, type Launch, type Runner } from "../runner.ts";

const NOTHING = /(?!)/;
const BLOCK = /^(assert(_\w+)?|trajectory) *:/m;

/** YAML assertions against MCP servers. They start servers, so they run only when a path names them or they are alone. */
export const assertions: Runner = {
  name: "assertions",
  language: "yaml",
  options: COMMON_OPTIONS,
  signFile: NOTHING,
  testFile: NOTHING,
  needsPackage: true,
  claim: () => Claim.none,
  reads: () => false,
  standsAlone: (path) => holdsAssertions(path, 3),
  inspect: async () => [],
  prepare,
};

function holdsAssertions(path: string, depth: number): boolean {
  if (!isFolder(path)) return /\.ya?ml$/.test(path) && BLOCK.test(readText(path) ?? "");
  const files = entriesOf(path)
    .filter((entry) => entry.isFile())
    .map(({ name }) => join(path, name));
  return [...files, ...(depth > 0 ? sourceFolders(path) : [])].some((each) => holdsAssertions(each, depth - 1));
}

async function prepare(job: Job): Promise<Launch> {
  const { maxfail, workers, testTimeout, args = [] } = job.options;
  const extra: AssertionsExtra = { namePattern: namePattern(job.options), maxfail };
  const flags = [workers && `--jobs=${workers}`, testTimeout && `--timeout=${testTimeout}ms`].flatMap(
    (flag) => flag || [],
  );
  // A project's root has other YAML files too.
  const inRoot = (): string[] => [
    ...entriesOf(job.home)
      .filter((entry) => entry.isFile())
      .map(({ name }) => join(job.home, name)),
    ...sourceFolders(job.home),
  ];
  const targets =
    job.targets.length > 0
      ? job.targets
      : inRoot()
          .filter((path) => holdsAssertions(path, 2))
          .map((path) => ({ path }));
  return nodeLaunch(
    { ...job, targets },
    {
      script: { ...DIRECT, node: OWN_NODE, unbuilt: [], known: [] },
      args: [executablePath(), "assert", "report", ...flags, ...args],
      extra,
    },
  );
}
