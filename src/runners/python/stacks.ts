import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Frame } from "../../../protocol/events.ts";
import { entriesOf, readText } from "../../system/files.ts";
import type { ProcessTree } from "../../system/process-tree.ts";

const DUMP_MS = 200;

/** The stacks in a dump by Python's faulthandler, the current thread's first. */
function parseDump(dump: string): Frame[][] {
  const threads = dump.split(/^(?=(?:Current thread|Thread) 0x)/m);
  return threads
    .sort((a, b) => Number(b.startsWith("Current")) - Number(a.startsWith("Current")))
    .map((thread) =>
      [...thread.matchAll(/^ {2}File "(.+)", line (\d+) in (.+)$/gm)]
        .map(([, file = "", line, name]) => ({ file: unescaped(file), line: Number(line), name }))
        .reverse(),
    );
}

const unescaped = (path: string): string =>
  process.platform === "win32"
    ? path
    : path.replace(/\\(x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8})/g, (code) =>
        String.fromCodePoint(Number.parseInt(code.slice(2), 16)),
      );

/** Asks each Python process of the run for its stacks. The reporter answers SIGURG; other processes ignore it. */
export async function requestStacks(tree: ProcessTree, scratch: string): Promise<Frame[][]> {
  if (process.platform === "win32") return [];
  tree.signal("SIGURG");
  await sleep(DUMP_MS);
  const dumps = entriesOf(scratch).filter(({ name }) => name.startsWith("stack-"));
  return dumps.flatMap(({ name }) => parseDump(readText(join(scratch, name)) ?? ""));
}

/** The stacks that Python prints as it dies, or pytest-timeout before it ends the process. */
export function stacksIn(output: string): Frame[][] {
  const fatal = output.lastIndexOf("Fatal Python error");
  if (fatal >= 0) return parseDump(output.slice(fatal));
  const timedOut = output.lastIndexOf("Stack of MainThread");
  if (timedOut < 0) return [];
  return parseDump(output.slice(timedOut).replace(/(line \d+),/g, "$1")).map((stack) => stack.reverse());
}
