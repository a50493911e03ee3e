import { dirname, resolve } from "node:path";
import type { TsConfigJsonResolved } from "get-tsconfig";
import { readTsconfig, tsconfigAt } from "../project/tsconfig.ts";

export interface TsProject {
  path: string;
  config: TsConfigJsonResolved;
}

/** The configs and those that they refer to, in the order of a build. One that only refers to others is left out. */
export function projectsOf(configs: readonly string[], seen = new Set<string>()): TsProject[] {
  return configs.flatMap((path) => {
    if (seen.has(path)) return [];
    seen.add(path);
    const config = readTsconfig(path);
    const { references = [], files, include } = config;
    const referred = references.map((each) => tsconfigAt(resolve(dirname(path), each.path)));
    const onlyRefers = referred.length > 0 && (files ?? include) && !files?.length && !include?.length;
    return [...projectsOf(referred, seen), ...(onlyRefers ? [] : [{ path, config }])];
  });
}

/** A project reads the declarations that those it refers to have emitted, and not their source. */
export const needsBuild = (projects: readonly TsProject[]): boolean =>
  projects.some(({ config }) => config.references?.length);
