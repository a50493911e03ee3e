// Runs in the main process of `node --test`, which alone sees how each file's process ended.
import { resolve } from "node:path";
import { openChannel } from "../../protocol/channel.ts";
import type { NodeTestEvent } from "../../protocol/node-test.ts";
import { Selection } from "../../protocol/selection.ts";
import { readSettings, SETTINGS_VARIABLE } from "../../protocol/settings.ts";
import { MOST_TEXT } from "../shared/problem.ts";

interface StreamEvent {
  type: string;
  data: {
    file?: string;
    name?: string;
    nesting?: number;
    message?: string;
    summary?: { totals: Record<string, number>; thresholds?: Record<string, number> };
    details?: { error?: { message?: string; exitCode?: number | null; signal?: string | null } };
  };
}

// biome-ignore lint/correctness/useYield: Node takes a generator for a reporter, and this one prints nothing.
async function* report(source: AsyncIterable<StreamEvent>): AsyncGenerator<string> {
  const settings = readSettings(process.env[SETTINGS_VARIABLE] ?? "");
  const send = openChannel<NodeTestEvent>(settings.events);
  const selection = new Selection(settings);
  const stderr = new Map<string, string>();
  let summarised = false;
  for await (const { type, data } of source) {
    const file = resolve(data.file ?? "");
    if (type === "test:stderr") stderr.set(file, `${stderr.get(file) ?? ""}${data.message}`.slice(-MOST_TEXT));
    if (type === "test:coverage" && data.summary) send(floorIn(data.summary));
    summarised ||= type === "test:plan" && data.nesting === 0;
    const isFile = data.nesting === 0 && resolve(data.name ?? "") === file;
    if (!/^test:(pass|fail)$/.test(type) || !isFile || !selection.keepsFile(file)) continue;
    if (selection.skipsUnaffected(file, send)) continue;
    const { exitCode, signal, message = "" } = data.details?.error ?? {};
    const ending = signal ? `was killed by ${signal}` : exitCode && `exited ${exitCode}`;
    const why = ending ? `The file's process ${ending}.` : message;
    send({ type: "verdict", file, passed: type === "test:pass", signal, message: why, stderr: stderr.get(file) ?? "" });
  }
  if (summarised) send({ type: "end", reachedAll: true });
}

function floorIn({ totals, thresholds = {} }: NonNullable<StreamEvent["data"]["summary"]>): NodeTestEvent {
  const isMet = (kind: string): boolean =>
    (totals[`covered${kind}Percent`] ?? 0) >= (thresholds[kind.toLowerCase()] ?? 0);
  return { type: "floor", state: ["Line", "Branch", "Function"].every(isMet) ? "met" : "missed" };
}

// Node wants the function itself, which a default export would wrap once bundled.
Object.assign(module, { exports: report });
