// Where the packages of a repository put their build output, and how it is built.
import { existsSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { quote } from "shell-quote";
import { some } from "../../model/text.ts";
import {
  dependsOn,
  findPackage,
  isNodePackage,
  managerName,
  readManifest,
  workspacePackages,
} from "../../project/node-package.ts";
import { isInside, realPath, upwards } from "../../system/files.ts";
import { ignoredAmong, repositoryOf } from "../../system/git.ts";
import type { Place } from "../runner.ts";

/** A package's ignored output folder, or file. */
export interface BuildOutput {
  path: string;
  packageFolder: string;
}

const USUAL_OUTPUTS = ["dist", "build", "lib", "out", "esm", "cjs"];
const BUILD_SCRIPTS = [/^build$/, /^compile$/, /^prepare$/, /^prepack$/, /^prepublish(Only)?$/, /^build:/];

/** The ignored outputs that a package's tests could load. */
export async function buildOutputsFor(place: Place): Promise<BuildOutput[]> {
  const top = place.workspace.topOf(place.home);
  if (place.workspace.original || !repositoryOf(top)) return [];
  const candidates = packagesNear(place).flatMap((packageFolder) =>
    [...new Set([...USUAL_OUTPUTS, ...entriesNamedBy(packageFolder)])]
      .map((name) => ({ path: join(packageFolder, name), packageFolder }))
      .filter(({ path }) => existsSync(path)),
  );
  const paths = candidates.map(({ path }) => path);
  const ignored = paths.length > 0 ? await ignoredAmong(paths, top, place.limits) : [];
  return candidates.filter(({ path }) => ignored.includes(path));
}

/** Names the workspace packages that this one depends on and that have never been built. */
export function missingBuilds(place: Place): string | undefined {
  const manifest = readManifest(place.home);
  const unbuilt = packagesNear(place).filter((folder) => {
    const absent = entriesNamedBy(folder).filter((name) => !existsSync(join(folder, name)));
    return dependsOn(manifest, readManifest(folder)?.name ?? "") && absent.some((name) => USUAL_OUTPUTS.includes(name));
  });
  if (unbuilt.length === 0) return undefined;
  return `Not built yet: ${some(unbuilt.map((folder) => place.workspace.relative(folder)))}. ${howToBuild(unbuilt, place)}`;
}

export function howToBuild(packageFolders: readonly string[], place: Place): string {
  const commands = [...new Set(packageFolders.flatMap((folder) => buildCommand(folder, place) ?? []))];
  return commands.length > 0 ? `Run ${some(commands, 5)}, then test again.` : "Build it, then test again.";
}

/** The package itself, those of its workspace, and those linked into it. */
function packagesNear({ home, workspace }: Place): string[] {
  const top = workspace.topOf(home);
  const around = upwards(home, top).filter(isNodePackage);
  const { dependencies, devDependencies } = readManifest(home) ?? {};
  const linked = Object.entries({ ...dependencies, ...devDependencies }).flatMap(
    ([name, version]) => (/^(file|link|portal):/.test(version) && findPackage(name, home)?.folder) || [],
  );
  const all = [...around, ...around.flatMap(workspacePackages), ...linked].map(realPath);
  return [...new Set(all)].filter((folder) => isInside(folder, top));
}

/** The folders and files, at its top, that a package's entry points lie in. */
function entriesNamedBy(folder: string): string[] {
  const { main, module, exports, bin } = readManifest(folder) ?? {};
  const pathsIn = (value: unknown): string[] =>
    typeof value === "string" ? [value] : Object.values(Object(value)).flatMap(pathsIn);
  return pathsIn([main, module, exports, bin])
    .map((path) => relative(folder, resolve(folder, path)).split(sep)[0] ?? "")
    .filter((name) => name !== "" && name !== "..");
}

/** The package's own build script, or else the nearest one above it. */
function buildCommand(packageFolder: string, { workspace }: Place): string | undefined {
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
