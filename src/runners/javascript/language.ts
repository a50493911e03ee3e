import type { Fact } from "../../model/diagnosis.ts";
import { missingBuilds } from "../../project/build-outputs.ts";
import { findNode } from "../../project/node.ts";
import type { Place } from "../../trees/tree.ts";
import type { Language } from "../runner.ts";
import { newerThanTested } from "../versions.ts";

const NEWEST_TESTED = "24";

export const JAVASCRIPT: Language = {
  name: "javascript",
  reads: (file) => /\.([cm]?[jt]sx?)$/.test(file),
  testFile: /(^(tests?|specs?|__tests__)\/[^/]*|[._-](test|spec)|\/test)\.[cm]?[jt]sx?$/,
  needsPackage: true,
  interpreter: async ({ tree, folder }, given) => findNode(tree.original(folder), given),
  hints: ({ folder, interpreter }) => [missingBuilds(folder), interpreter.mismatch],
};

/** For `assay doctor`: a runner's version, and the Node that it runs on. One that is part of Node has no version. */
export function versionsOf(name: string, { folder }: Place, own?: { version: string; newestTested: string }): Fact[] {
  const { version, reason, mismatch } = findNode(folder);
  return [
    { name, found: own?.version ?? version, note: own && newerThanTested(own.version, own.newestTested) },
    { name: "node", found: version, reason, note: mismatch ?? newerThanTested(version, NEWEST_TESTED) },
  ];
}
