import { resolve } from "node:path";
import type { Finding } from "../model/findings.ts";
import { dependsOn } from "../project/node-package.ts";
import { type Checker, SCRIPT_FILES } from "./checker.ts";
import { fromJson } from "./json-report.ts";

interface Diagnostic {
  type: string;
  filename: string;
  start: { line: number; character: number };
  message: string;
  /** A number for TypeScript's. */
  code?: string | number;
}

export const svelteCheck: Checker = {
  name: "svelte-check",
  tool: "svelte-check",
  kind: "types",
  npm: "svelte-check",
  syntax: {
    valued: /^--(workspace|tsconfig|config|ignore|output)$/,
    dropped: /^--(output|watch|preserveWatchOutput|incremental|(no-)?color)$/,
  },
  files: SCRIPT_FILES,
  takes: "config",
  perPackage: true,
  replaces: ["tsc"],
  isConfiguredIn: (folder) =>
    dependsOn(folder.manifest, "svelte-check") && folder.has(/^(svelte\.config\.|[jt]sconfig\.json$)/),
  async check({ run }, { flags }) {
    const result = await run([...flags.flat(), "--output", "machine-verbose"]);
    const workspace = fromJson(/^\d+ START (".*")/m.exec(result.stdout)?.[1] ?? "", String) ?? ".";
    const findings = [...result.stdout.matchAll(/^\d+ (\{.*\})\r?$/gm)].flatMap(
      ([, line = ""]) => fromJson(line, (each: Diagnostic) => toFinding(each, workspace)) ?? [],
    );
    const refusal = findings.find(({ file, warning }) => !warning && /[jt]sconfig[^\\/]*\.json$/.test(file));
    if (refusal) return { ...result, stderr: `${refusal.file}: ${refusal.message}` };
    // It can give up and still exit 0.
    const isComplete = /^\d+ COMPLETED /m.test(result.stdout);
    return isComplete ? { ...result, findings } : { ...result, stderr: result.stderr || result.stdout };
  },
};

function toFinding({ type, filename, start, message, code = "svelte" }: Diagnostic, workspace: string): Finding {
  return {
    ...{ file: resolve(workspace, filename), line: start.line + 1, column: start.character + 1 },
    rule: typeof code === "number" ? `TS${code}` : code,
    message: message.replace(/\nhttps:\/\/\S+$/, ""),
    warning: type !== "ERROR" || undefined,
  };
}
