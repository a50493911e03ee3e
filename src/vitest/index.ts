// `assay-mcp/vitest`: assertion files as Vitest tests. Its declarations are generated from this file alone.
import { describe, test } from "vitest";
import { executablePath } from "../system/installation.ts";
import { runToEnd } from "../system/run-to-end.ts";

export interface McpAssertOptions {
  /** The folder that `{{fixture}}` is a copy of. */
  fixture?: string;
  /** A command line or URL that replaces each file's server. */
  server?: string;
  /** A duration such as "30s". */
  timeout?: string;
  /** An `assay` executable other than this package's. */
  binary?: string;
}

export interface McpAssertResult {
  name: string;
  status: "PASS" | "FAIL" | "SKIP";
  detail?: string;
  duration_ms: number;
  trial: number;
}

export class McpAssertError extends Error {
  override name: string = "McpAssertError";
  readonly result: McpAssertResult;

  constructor(result: McpAssertResult) {
    super(`${result.name}: ${result.detail ?? "failed"}`);
    this.result = result;
  }
}

export function findBinary(binary?: string): string {
  return binary ?? executablePath();
}

function ask<Reply>(request: object, { binary, ...options }: McpAssertOptions): Reply {
  const flags = (["fixture", "server", "timeout"] as const).flatMap((name) =>
    options[name] ? `--${name}=${options[name]}` : [],
  );
  const script = findBinary(binary);
  const [program = "", ...lead] = script.endsWith(".js") ? [process.execPath, script] : [script];
  const { stdout, complaint } = runToEnd(
    { program, args: [...lead, "assert", "engine", ...flags], env: process.env },
    `${JSON.stringify(request)}\n`,
  );
  if (!stdout.startsWith("{")) throw new Error(`${script} gave no answer: ${complaint}`);
  const reply = JSON.parse(stdout);
  if (reply.error) throw new Error(reply.error);
  return reply;
}

/** Runs one file, and throws a `McpAssertError` if it fails. */
export function runMcpAssert(file: string, options: McpAssertOptions = {}): McpAssertResult {
  const result = ask<McpAssertResult>({ run: file }, options);
  if (result.status === "FAIL") throw new McpAssertError(result);
  return result;
}

/** Declares a test for each file under `folder`. */
export function describeMcpSuite(name: string, folder: string, options: McpAssertOptions = {}): void {
  describe(name, () => {
    for (const each of ask<{ cases: { file: string; name: string }[] }>({ list: folder }, options).cases) {
      // Each assertion has a time limit of its own.
      test(each.name, { timeout: 0 }, (context) => {
        if (runMcpAssert(each.file, options).status === "SKIP") context.skip();
      });
    }
  });
}
