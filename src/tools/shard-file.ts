// What `assay test --shard --json` writes and `assay merge` reads.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { messageOf } from "../model/refusal.ts";
import { type Counts, type Failure, noCounts, type TestRun } from "../model/results.ts";
import type { ShardResult } from "../model/shards.ts";
import { isGreen } from "../model/status.ts";
import { cut } from "../model/text.ts";
import { limitsOf } from "../system/capture.ts";
import { decodeText } from "../system/files.ts";
import { shard } from "./arguments.ts";
import type { Caller } from "./tool.ts";

const FORMAT = 1;

/** Other arguments, such as a report's path, may differ between machines. */
const SELECTS = /^(-[kmtgf]|--(deselect|ignore|f?grep|test(Name|Path)|exclude|project|lf|last-failed))/;

interface Call {
  shard: string;
  path?: string;
  node_ids?: string[];
  framework?: string;
  markers?: string;
  keywords?: string;
  args?: string[];
  show_capture?: boolean;
}

/** What all shards of one run have in common. */
async function selectionOf(call: Call, { project, signal }: Caller): Promise<object> {
  const { path, framework, markers, keywords, args = [] } = call;
  const fromRoot = (id: string): string =>
    id.replace(/^.*?(?=::|$)/, (file) => project.relative(resolve(project.root, file)));
  const isFlag = (arg = ""): boolean => arg.startsWith("-");
  const selecting = args.filter((arg, at) => SELECTS.test(isFlag(arg) ? arg : (args[at - 1] ?? "")));
  const commit = await project
    .git(project.root, limitsOf(10, signal))
    .run(["rev-parse", "HEAD"])
    .catch(() => undefined);
  return {
    ...{ commit: commit?.slice(0, 12), path: path && fromRoot(path), node_ids: call.node_ids?.map(fromRoot).sort() },
    ...{ framework, markers, keywords, args: selecting.length > 0 ? selecting : undefined },
  };
}

/** The fields that a shard's JSON has beyond any run's. */
export async function shardFields(run: TestRun, call: Call, caller: Caller): Promise<object> {
  const { shard: slice, show_capture: showCapture } = call;
  const selection = await selectionOf(call, caller);
  const shown = (failures: Failure[]): Failure[] =>
    showCapture === false ? failures.map((failure) => ({ ...failure, output: undefined })) : failures;
  const { warnings } = run;
  const suites = run.suites.map(({ attempts, ...suite }) => suite);
  return {
    shard: slice,
    tests: run.tests,
    for_merge: {
      ...{ format: FORMAT, selection: JSON.stringify(selection), counts: run.counts, suites, warnings },
      ...{ failures: shown(run.failures), flaky: shown(run.flaky), output: showCapture === false ? "" : run.output },
    },
  };
}

function schema() {
  const text = z.string();
  const amount = z.number().nonnegative();
  const status = z.enum(["passed", "failed", "no_tests", "error", "timeout", "crashed"]);
  const counts = z.object(
    Object.fromEntries(Object.keys(noCounts()).map((name) => [name, amount])) as Record<keyof Counts, typeof amount>,
  );
  const frame = z.looseObject({ file: text, line: z.number() });
  const frames = z.array(frame).optional();
  const failures = z.array(
    z.looseObject({
      ...{ id: text, file: text, message: text, causeKey: text, diff: text.optional(), output: text.optional() },
      ...{ at: frame.optional(), origin: frame.optional(), frames },
      causes: z.array(z.looseObject({ relation: text, message: text, frames })).optional(),
    }),
  );
  const outcome = z.enum(["passed", "failed", "error", "skipped", "xfailed", "xpassed"]);
  return z.object({
    ...{ status, framework: text, shard: shard(), seconds: amount },
    ...{ exit_code: z.number().optional(), message: text.optional() },
    tests: z.array(
      z.object({ id: text, outcome, seconds: z.number(), project: text.optional(), failure: amount.optional() }),
    ),
    for_merge: z.object({
      ...{ format: z.literal(FORMAT), selection: text, counts, failures, flaky: failures, output: text },
      suites: z.array(z.looseObject({ folder: text, framework: text, status, counts, message: text.optional() })),
      warnings: z.array(z.object({ message: text, place: text.optional(), count: amount })),
    }),
  });
}

/** A shard's result, or why the file is not one. */
export function readShard(file: string): ShardResult | string {
  let json: Record<string, unknown> | null;
  try {
    json = JSON.parse(decodeText(readFileSync(file)));
  } catch (error) {
    return `${file} cannot be read: ${error instanceof SyntaxError ? "it is empty, cut off or not JSON." : messageOf(error)}`;
  }
  if (json?.shard === undefined) {
    return json?.status === "error" && typeof json.message === "string"
      ? `${file} is not a shard's result, but an error: ${cut(json.message, 300)}`
      : `${file} is not a shard's result. Write it with: assay test --shard I/N --json`;
  }
  const parsed = schema().safeParse(json);
  if (!parsed.success)
    return `${file} is damaged, or from another version of Assay: see its ${parsed.error.issues[0]?.path.join(".")}.`;
  const { shard: slice, exit_code: exitCode, for_merge, ...summary } = parsed.data;
  const { format, selection, ...rest } = for_merge;
  const run: TestRun = { ...summary, ...rest, exitCode, listed: [] };
  if (isGreen(run.status) && run.failures.length > 0)
    return `${file} is damaged: it says ${run.status} and has failures.`;
  const [index = 1, count = 1] = slice.split("/").map(Number);
  return { file, index, count, selection, run };
}
