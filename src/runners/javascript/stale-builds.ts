// Finds ignored build output that tests load although its source has changed since.
import { basename, join, relative, resolve, sep } from "node:path";
import { quote } from "shell-quote";
import type { RunEvent } from "../../model/events.ts";
import { some } from "../../model/text.ts";
import {
  findPackage,
  type Manifest,
  managerName,
  readManifest,
  workspacePackages,
} from "../../project/node-package.ts";
import { entriesOf, isFile, isFolder, isInside, realPath, statOf, upwards } from "../../system/files.ts";
import { ignoredAmong, repositoryOf } from "../../system/git.ts";
import type { Job } from "../runner.ts";

/** A package's ignored output folder, or file. */
export interface BuildOutput {
  path: string;
  packageFolder: string;
}

const USUAL_OUTPUTS = ["dist", "build", "lib", "out", "esm", "cjs"];
const BUILD_SCRIPTS = [/^build$/, /^compile$/, /^prepare$/, /^prepack$/, /^prepublish(Only)?$/, /^build:/];
const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|coffee|res|json|s?css|graphql)$/;
const NOT_SOURCE =
  /^(\.|(node_modules|coverage|docs?|examples?|bench\w*|tests?|e2e|__(tests|mocks|snapshots|fixtures)__|package(-lock)?\.json)$)|\.(test|spec|test-d|stories|bench|config|setup)\.\w+$/;

/** The outputs that the tests of `job` could load: of its own package, its workspace's and those linked into it. */
export async function buildOutputsFor({ home, workspace, limits }: Job): Promise<BuildOutput[]> {
  const top = workspace.topOf(home);
  if (workspace.original || !repositoryOf(top)) return [];
  const around = upwards(home, top).filter((folder) => isFile(join(folder, "package.json")));
  const candidates = [...new Set([...around, ...around.flatMap(workspacePackages), ...linkedInto(home)].map(realPath))]
    .filter((folder) => isInside(folder, top))
    .flatMap((packageFolder) => outputsOf(packageFolder).map((path) => ({ path, packageFolder })));
  const paths = candidates.map(({ path }) => path);
  const ignored = paths.length > 0 ? await ignoredAmong(paths, top, limits) : [];
  return candidates.filter(({ path }) => ignored.includes(path));
}

function linkedInto(home: string): string[] {
  const { dependencies, devDependencies } = readManifest(home) ?? {};
  return Object.entries({ ...dependencies, ...devDependencies }).flatMap(
    ([name, version]) => (/^(file|link|portal):/.test(version) && findPackage(name, home)?.folder) || [],
  );
}

function outputsOf(folder: string): string[] {
  const { main, module, exports, bin } = readManifest(folder) ?? ({} as Manifest);
  const pathsIn = (value: unknown): string[] =>
    typeof value === "string" ? [value] : Object.values(Object(value)).flatMap(pathsIn);
  const entries = pathsIn([main, module, exports, bin]).map(
    (path) => relative(folder, resolve(folder, path)).split(sep)[0],
  );
  const present = new Set(entriesOf(folder).map(({ name }) => name));
  return [...new Set([...USUAL_OUTPUTS, ...entries])].flatMap((name) =>
    name && present.has(name) ? join(folder, name) : [],
  );
}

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
      const built = newest([...filesIn(path, () => false), ...notes]);
      return source && built && source.time > built.time ? { ...output, source: source.path } : [];
    });
  const [first] = stale;
  if (!first) return [];
  const { workspace } = job;
  const commands = [...new Set(stale.flatMap(({ packageFolder }) => buildCommand(packageFolder, job) ?? []))];
  const message =
    `The tests loaded ${some(stale.map(({ path }) => workspace.relative(path)))}, built before ${workspace.relative(first.source)} changed, so they did not test that change. ` +
    (commands.length > 0 ? `Build it, then rerun: ${some(commands, 5)}` : "Build it, then rerun.");
  return [{ type: "staleBuild", message }];
}

const isNotSource = (path: string): boolean => NOT_SOURCE.test(basename(path)) || isFile(join(path, "package.json"));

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

/** The package's own build script, or else the nearest one above it. */
function buildCommand(packageFolder: string, { workspace }: Job): string | undefined {
  for (const folder of upwards(packageFolder, workspace.topOf(packageFolder))) {
    const names = Object.keys(readManifest(folder)?.scripts ?? {});
    const script = BUILD_SCRIPTS.flatMap((pattern) => names.filter((name) => pattern.test(name)))[0];
    if (!script) continue;
    const place = workspace.relative(folder);
    const command = `${managerName(folder)} run ${quote([script]).replaceAll("\\:", ":")}`;
    return place === "." ? command : `(cd ${quote([place])} && ${command})`;
  }
  return undefined;
}
