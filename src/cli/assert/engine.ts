import { createInterface } from "node:readline";
import { runSuite } from "../../assertions/run-suite.ts";
import { loadCase, suiteFiles, testName } from "../../assertions/suite.ts";
import { publicResult } from "../../model/assertion-results.ts";
import { messageOf } from "../../model/refusal.ts";
import type { Env } from "../../system/environment.ts";
import type { Flags } from "./flags.ts";

type Request = { list?: string; run: string; env?: Env };

/**
 * Serves the pytest plugin and the Vitest helper, a JSON line for a JSON line, until its input ends.
 * `{"list": SUITE}` gives `{"cases": [{"file", "name"}]}`, `{"run": FILE, "env": {…}}` a result, and either `{"error"}`.
 */
export async function engine(flags: Flags, signal: AbortSignal): Promise<void> {
  const options = flags.suiteOptions(signal);
  async function answer({ list, run, env = options.env }: Request): Promise<object | undefined> {
    if (!list) return (await runSuite([loadCase(run)], { ...options, env })).map(publicResult)[0];
    const cases = suiteFiles(list, options.fixture).map(loadCase);
    return { cases: cases.map((each) => ({ file: each.file, name: testName(each) })) };
  }
  for await (const line of createInterface({ input: process.stdin, signal })) {
    const reply = await answer(JSON.parse(line)).catch((error) => ({ error: messageOf(error) }));
    console.log(JSON.stringify(reply ?? { error: "interrupted" }));
  }
  process.stdin.destroy();
}
