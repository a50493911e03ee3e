import type { Tool } from "@modelcontextprotocol/client";
import type { FuzzedTool, FuzzFailure } from "../../model/probe-results.ts";
import { cut, plural, some } from "../../model/text.ts";
import { boundaryInputs, type Input, labelOf } from "../inputs/boundaries.ts";
import { misfitOf } from "../inputs/fit.ts";
import { randomArguments, seedFrom } from "../inputs/random.ts";
import { sampleArguments } from "../inputs/sample.ts";
import { isRefusal } from "./faults.ts";
import { causeOf, failureOf } from "./fuzz-failure.ts";
import type { Outcome, Probe } from "./probe.ts";

export interface ToolSettings {
  runs: number;
  seed: number;
  /** Whether it is a failure to accept invalid input. */
  strict: boolean;
  fixtureFile?: string;
}

/** Each costs a time limit or a restart, so a tool is left after this many. */
const MOST = { waits: 2, deaths: 8 };

/** Boundary inputs are counted this far, since a recursive schema has very many. */
const COUNTED = 500;

/** Calls one tool with each input, and gives one failure for each cause. */
export async function fuzzTool(probe: Probe, tool: Tool, settings: ToolSettings): Promise<FuzzedTool> {
  const started = performance.now();
  const boundaries = boundaryInputs(tool, settings.fixtureFile, Math.max(settings.runs + 1, COUNTED));
  const sample = sampleArguments(tool, settings.fixtureFile);
  const isSampleValid = !misfitOf(tool, sample);
  const failures = new Map<string, FuzzFailure>();
  const accepted: (Input & Outcome)[] = [];
  const warnings: string[] = [];
  const counts = { runs: 0, passed: 0, answered: 0, waits: 0, deaths: 0 };
  const slowPaths = new Set<string | undefined>();
  let previous: Input | undefined;
  let refusal: string | undefined;

  for (const input of inputsFor(tool, boundaries, settings)) {
    if (input.path !== undefined && slowPaths.has(input.path)) continue;
    if (counts.waits >= MOST.waits || counts.deaths >= MOST.deaths || !(await probe.connects())) break;
    const outcome = await probe.call(tool, input.args);
    counts.runs++;
    await note(input, outcome);
    previous = input;
  }
  const fault = await probe.lateFault();
  if (fault && previous) await note(previous, { fault, duration_ms: 0 });

  async function note(input: Input, outcome: Outcome): Promise<void> {
    const { answer, fault, stillWorking } = outcome;
    const isResult = answer && !isRefusal(answer);
    if (isResult) counts.answered++;
    else refusal ??= answer?.text;
    if (fault?.kind === "died") counts.deaths++;
    if (stillWorking) warnings.push(`still reporting progress when its time was up, for ${input.label}`);
    if (stillWorking || fault?.kind === "hang") {
      counts.waits++;
      // Generated inputs, whose path is empty, could hold the same value.
      slowPaths.add(input.path).add("");
    }
    if (!fault) {
      const mustRefuse = isSampleValid && !input.isTolerable && misfitOf(tool, input.args);
      if (mustRefuse && isResult) accepted.push({ ...input, ...outcome });
      counts.passed++;
      return;
    }
    const known = failures.get(causeOf(fault, input.args));
    if (known) known.count++;
    else
      failures.set(
        causeOf(fault, input.args),
        await failureOf(probe, tool, { ...outcome, fault }, [input, previous], sample),
      );
  }

  const [first] = accepted;
  const lenience = `accepted ${plural(accepted.length, "input")} that its schema forbids: ${some(
    accepted.map(({ label }) => label),
    5,
  )}`;
  if (first && settings.strict) {
    const { label, args, duration_ms } = first;
    const failure = { label, status: "protocol", detail: lenience, duration_ms, fault: "accepted_invalid" } as const;
    failures.set(failure.fault, { ...failure, args, count: accepted.length });
    counts.passed -= accepted.length;
  } else if (first) warnings.push(lenience);
  if (counts.answered === 0 && failures.size === 0 && counts.waits === 0)
    warnings.push(
      `refused every input, so only its refusals were tested: ${cut(probe.excerpt(refusal ?? "").replace(/\s+/g, " "), 160)}`,
    );
  if (counts.runs < settings.runs)
    warnings.push(
      `got ${counts.runs} of ${settings.runs} inputs, since more could have ${counts.waits > 0 ? "kept it busy" : "ended the server"} again`,
    );
  else if (boundaries.length > settings.runs)
    warnings.push(
      `has ${boundaries.length >= COUNTED ? "at least " : ""}${boundaries.length} boundary inputs. Raise --runs to try them all`,
    );
  return {
    ...{ tool: tool.name, runs: counts.runs, passed: counts.passed, answered: counts.answered },
    failures: failures.size > 0 ? [...failures.values()] : undefined,
    warnings: warnings.length > 0 ? warnings : undefined,
    duration_ms: Math.round(performance.now() - started),
  };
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
    yield { label: `random: ${labelOf(args, sample)}`, args, path: "", isTolerable: true };
  }
}
