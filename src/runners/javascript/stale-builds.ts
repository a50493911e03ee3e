// Finds ignored build output that tests load although its source has changed since.
import { basename, join, sep } from "node:path";
import type { RunEvent } from "../../../protocol/events.ts";
import { some } from "../../model/text.ts";
import { isNodePackage } from "../../project/node-package.ts";
import { entriesOf, isFolder, statOf } from "../../system/files.ts";
import type { Job } from "../runner.ts";
import { type BuildOutput, howToBuild } from "./build-outputs.ts";

const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|coffee|res|json|s?css|graphql)$/;
const NOT_SOURCE =
  /^(\.|(node_modules|coverage|docs?|examples?|bench\w*|tests?|e2e|__(tests|mocks|snapshots|fixtures)__|package(-lock)?\.json)$)|\.(test|spec|test-d|stories|bench|config|setup)\.\w+$/;

/** A `package.json` or a note that a script drops in the folder says nothing of the code's age. */
export const isBuilt = (file: string): boolean => /\.([cm]?[jt]s|tsbuildinfo|node|wasm)$/.test(file);

/** An event for the outputs among `loaded` that are older than their source. */
export function staleBuilds(outputs: readonly BuildOutput[], loaded: readonly string[], job: Job): RunEvent[] {
  const stale = outputs
    .filter(({ path }) => loaded.some((file) => file === path || file.startsWith(path + sep)))
    .flatMap((output) => {
      const { path, packageFolder } = output;
      const others = outputs.map((each) => each.path);
      const sources = isFolder(join(packageFolder, "src")) ? join(packageFolder, "src") : packageFolder;
      const source = newest(
        filesIn(sources, (each) => isNotSource(each) || others.includes(each)).filter((file) => SOURCE.test(file)),
      );
      // An incremental build rewrites only what it must, at times no more than its own notes.
      const notes = entriesOf(packageFolder).flatMap(({ name }) =>
        name.endsWith(".tsbuildinfo") ? join(packageFolder, name) : [],
      );
      const built = newest([...filesIn(path, () => false).filter(isBuilt), ...notes]);
      return source && built && source.time > built.time ? { ...output, source: source.path } : [];
    });
  const [first] = stale;
  if (!first) return [];
  const { workspace } = job;
  const paths = some(stale.map(({ path }) => workspace.relative(path)));
  const remedy = howToBuild(
    stale.map(({ packageFolder }) => packageFolder),
    job,
  );
  const message = `Stale build: the tests loaded ${paths}, which is older than ${workspace.relative(first.source)}. ${remedy}`;
  return [{ type: "staleBuild", message }];
}

const isNotSource = (path: string): boolean => NOT_SOURCE.test(basename(path)) || isNodePackage(path);

function filesIn(path: string, isLeftOut: (path: string) => boolean): string[] {
  if (!isFolder(path)) return [path];
  return entriesOf(path).flatMap((entry) => {
    const inner = join(path, entry.name);
    return isLeftOut(inner) ? [] : entry.isDirectory() ? filesIn(inner, isLeftOut) : inner;
  });
}

function newest(paths: readonly string[]): { path: string; time: number } | undefined {
  return paths.map((path) => ({ path, time: statOf(path)?.mtimeMs ?? 0 })).sort((a, b) => b.time - a.time)[0];
}
