// Finds ignored build output that tests load although its source has changed since.

import { basename, dirname, join, sep } from "node:path";
import { globSync } from "tinyglobby";
import { some } from "../model/text.ts";
import { entriesOf, isFolder, isInside, statOf } from "../system/files.ts";
import { type BuildOutput, howToBuild } from "./build-outputs.ts";
import { NOT_BUILD_INPUT, sourceFilesIn } from "./ignore.ts";

const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|coffee|res|json|s?css|graphql)$/;

/** A `package.json` or a note that a script drops in the folder says nothing of the code's age. */
export const isBuilt = (file: string): boolean => /\.([cm]?[jt]s|tsbuildinfo|node|wasm)$/.test(file);

/** Says which outputs among `loaded` are older than their source. */
export function staleBuilds(
  outputs: readonly BuildOutput[],
  loaded: readonly string[],
  reader = "tests",
): string | undefined {
  const stale = outputs
    .filter(({ path }) => loaded.some((file) => file === path || file.startsWith(path + sep)))
    .flatMap(({ path, owner }) => {
      const isOwnSource = (file: string): boolean =>
        SOURCE.test(file) &&
        !/^package(-lock)?\.json$/.test(basename(file)) &&
        !outputs.some((output) => isInside(file, output.path)) &&
        owner.at(dirname(file)).nearest((each) => each.isNodePackage && each) === owner;
      const source = newest(
        sourceFilesIn(owner.at(owner.has("src") ? "src" : ".").path, owner.path, NOT_BUILD_INPUT).filter(isOwnSource),
      );
      // An incremental build rewrites only what it must, at times no more than its own notes.
      const notes = entriesOf(owner.path).flatMap(({ name }) =>
        name.endsWith(".tsbuildinfo") ? join(owner.path, name) : [],
      );
      const built = newest([...filesIn(path).filter(isBuilt), ...notes]);
      return source && built && source.time > built.time ? { path, owner, source: source.path } : [];
    });
  if (!stale[0]) return undefined;
  const { project } = stale[0].owner;
  const paths = some(stale.map(({ path }) => project.relative(path)));
  const remedy = howToBuild(stale.map(({ owner }) => owner));
  return `Stale build: the ${reader} loaded ${paths}, which is older than ${project.relative(stale[0].source)}. ${remedy}`;
}

const filesIn = (path: string): string[] =>
  isFolder(path) ? globSync("**", { cwd: path, absolute: true, dot: true, followSymbolicLinks: false }) : [path];

function newest(paths: readonly string[]): { path: string; time: number } | undefined {
  return paths.map((path) => ({ path, time: statOf(path)?.mtimeMs ?? 0 })).sort((a, b) => b.time - a.time)[0];
}
