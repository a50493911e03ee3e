import { readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import type { TestRun } from "../../../src/model/results.ts";
import type { Project, Reply, Server } from "../../support/index.ts";
import type { TestOutcome } from "./runners/runner.ts";

export interface AssayRun {
  reply: Reply;
  tests: TestOutcome[];
}

/** Calls `execute_tests`. A reply has no room for every test's outcome, so those come from the stored run. */
export async function runThroughAssay(server: Server, project: Project, args = {}): Promise<AssayRun> {
  const reply = await server.call("execute_tests", args, { timeout: 330_000 });
  const [stored] = globSync(`**/runs/*-${reply.data.run}.*.json`, { cwd: project.cache, absolute: true });
  return { reply, tests: stored ? (JSON.parse(readFileSync(stored, "utf8")) as TestRun).tests : [] };
}
