import type { Tool } from "@modelcontextprotocol/client";
import type { FuzzedTool } from "../../model/probe-results.ts";
import { boundaryInputs, type Input, labelOf } from "../inputs/boundaries.ts";
import { misfitOf } from "../inputs/fit.ts";
import { randomArguments, seedFrom } from "../inputs/random.ts";
import { sampleArguments } from "../inputs/sample.ts";
import { causeOf, failureOf } from "./fuzz-failure.ts";
import { Tally } from "./fuzz-tally.ts";
import type { Outcome, Probe } from "./probe.ts";

export interface ToolSettings {
  runs: number;
  seed: number;
  /** Whether it is a failure to accept invalid input. */
  strict: boolean;
  fixtureFile?: string;
}

/** Boundary inputs are counted this far, since a recursive schema has very many. */
const COUNTED = 500;

/** Calls one tool with each input, and gives one failure for each cause. */
export async function fuzzTool(probe: Probe, tool: Tool, settings: ToolSettings): Promise<FuzzedTool> {
  const started = performance.now();
  const boundaries = boundaryInputs(tool, settings.fixtureFile, Math.max(settings.runs + 1, COUNTED));
  const sample = sampleArguments(tool, settings.fixtureFile);
  const isSampleValid = !misfitOf(tool, sample);
  const tally = new Tally((text) => probe.excerpt(text));
  let previous: Input | undefined;

  async function noteFault(input: Input, { fault, duration_ms }: Outcome): Promise<void> {
    if (!fault) return;
    const cause = causeOf(fault, input.args);
    const known = tally.failures.get(cause);
    if (known) known.count++;
    else tally.failures.set(cause, await failureOf(probe, tool, { fault, duration_ms }, [input, previous], sample));
  }

  for (const input of inputsFor(tool, boundaries, settings)) {
    if (tally.mayBeSlow(input)) continue;
    if (tally.isSpent || !(await probe.connects())) break;
    const outcome = await probe.call(tool, input.args);
    tally.add(input, outcome, isSampleValid && !input.isTolerable && misfitOf(tool, input.args) !== undefined);
    await noteFault(input, outcome);
    previous = input;
  }
  if (previous) await noteFault(previous, { fault: await probe.lateFault(), duration_ms: 0 });

  const { warnings = [], ...result } = tally.result(settings.runs, settings.strict);
  const count = `${boundaries.length >= COUNTED ? "at least " : ""}${boundaries.length}`;
  if (boundaries.length > settings.runs) warnings.push(`has ${count} boundary inputs. Raise --runs to try them all`);
  const duration_ms = Math.round(performance.now() - started);
  return { tool: tool.name, ...result, warnings: warnings.length > 0 ? warnings : undefined, duration_ms };
}

/** Boundary values first. Then generated ones, every other with a boundary value laid over it, to try combinations. */
function* inputsFor(tool: Tool, boundaries: Input[], { runs, seed, fixtureFile }: ToolSettings): Generator<Input> {
  yield* boundaries.slice(0, runs);
  const sample = sampleArguments(tool, fixtureFile);
  const valid = boundaries.filter(({ path, args }) => path && !misfitOf(tool, args));
  for (let run = boundaries.length; run < runs; run++) {
    const own = seedFrom(seed, tool.name, run);
    const edge = run % 2 === 1 ? valid[own % valid.length]?.args : undefined;
    const changed = Object.entries(edge ?? {}).filter(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(sample[key]),
    );
    const args = { ...(randomArguments(tool, own, fixtureFile) ?? sample), ...Object.fromEntries(changed) };
    yield { label: `random: ${labelOf(args, sample)}`, args, isGenerated: true, isTolerable: true };
  }
}
