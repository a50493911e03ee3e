// `tsc --build` has to write declarations, so it runs on a copy of the sources. The copy is kept, to stay incremental.

import { dirname, extname, resolve, sep } from "node:path";
import { createFilesMatcher } from "get-tsconfig";
import { Refusal } from "../model/refusal.ts";
import { isInside, moved, readText, realPathSoFar } from "../system/files.ts";
import { withMirror } from "../trees/mirror.ts";
import type { Place } from "../trees/tree.ts";
import type { TsProject } from "./tsc-projects.ts";

const READ_BY_TSC = /^\.([cm]?[jt]sx?|jsonc?|vue)$/;

export interface BuildCopy {
  inCopy(path: string): string;
  /** A text with the copy's paths put back. */
  toWorkTree(text: string): string;
  /** Something has changed that `tsc --build` would not notice, since it looks only at the files that a config lists. */
  isStale: boolean;
}

export function withBuildCopy<T>(
  projects: readonly TsProject[],
  place: Place,
  work: (copy: BuildCopy) => Promise<T>,
): Promise<T> {
  const { top } = place.folder;
  const outputsOf = (
    { path, config }: TsProject,
    keys: ("outDir" | "declarationDir" | "outFile" | "tsBuildInfoFile")[],
  ): string[] =>
    keys.flatMap((key) => (config.compilerOptions?.[key] ? resolve(dirname(path), config.compilerOptions[key]) : []));
  const emitted = projects
    .filter(({ config }) => !config.compilerOptions?.noEmit)
    .flatMap((each) => outputsOf(each, ["outDir", "declarationDir"]).filter((folder) => !isInside(each.path, folder)));
  const request = {
    ...{ top, key: projects.map(({ path }) => path).join() },
    // Those in a copy of the base are borrowed, and may hold the change.
    skipsOutputs: place.tree.isCopy,
    isWanted: (file: string) => READ_BY_TSC.test(extname(file)),
    isOutput: (file: string) => emitted.some((folder) => file.startsWith(folder + sep)),
  };

  return withMirror(request, place, ({ folder, changed }) => {
    const inCopy = (path: string): string => moved(path, top, folder);
    for (const project of projects) {
      const written = [project.path, ...outputsOf(project, ["outDir", "declarationDir", "outFile", "tsBuildInfoFile"])];
      // An absolute path is the same in the copy, and the copy's packages are links to the user's.
      const isAbsolute = /"(outDir|declarationDir|outFile|tsBuildInfoFile)"\s*:\s*"(\/|[A-Za-z]:)/.test(
        readText(project.path) ?? "",
      );
      if (isAbsolute || written.some((path) => !isInside(realPathSoFar(inCopy(path)), folder)))
        throw new Refusal(
          `${place.folder.project.relative(project.path)} builds outside the repository or into node_modules, and checks never write. Use the commands setting with a script of your own.`,
        );
    }
    const matchers = projects.map((project) => createFilesMatcher(project));
    const isStale = changed.some((file) => !matchers.some((matches) => matches(file)));
    const [from = "", to = ""] = [folder, top].map((path) => path.replaceAll(sep, "/"));
    return work({ inCopy, isStale, toWorkTree: (text) => text.replaceAll(from, () => to) });
  });
}
