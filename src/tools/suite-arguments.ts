import * as z from "zod";
import { RUNNERS } from "../runners/registry.ts";
import { text } from "./arguments.ts";

/** The arguments that pick a suite, alike in every tool that starts a runner. */
export const suiteArguments = {
  path: text().optional().describe("Folder or file; default: the whole project"),
  framework: z
    .enum(RUNNERS.map(({ name }) => name))
    .optional()
    .describe("Default: detected"),
  interpreter: text().optional().describe("Python or Node to use; default: the project's"),
};

/** Pare's `filter` is a file filter or a name expression, but callers also put a test's id there. */
export function filterAsSelection(filter: string | undefined): { filter?: string; nodeIds?: string[] } {
  return filter?.includes("::") ? { nodeIds: [filter] } : { filter };
}
