import type { Fault, FaultKind } from "./server-faults.ts";

/** The results of `audit` and `fuzz`. They have mcp-assert's JSON fields, and a few more. */

export interface AuditResult {
  tool: string;
  description?: string;
  /** `refused`: the tool turned down every made-up input, so nothing is known of its results. */
  status: "healthy" | "crash" | "timeout" | "refused" | "skipped";
  error_code?: string;
  fault?: FaultKind;
  detail?: string;
  /** The arguments of the call that `detail` is about. */
  args?: Record<string, unknown>;
  is_error: boolean;
  has_content: boolean;
  duration_ms: number;
}

export interface AuditReport {
  server: string;
  transport: string;
  tool_count: number;
  results: AuditResult[];
  /** The share of healthy tools among those that are healthy or faulty; null if there are none. */
  score: number | null;
  generated_at: string;
  /** Faults that belong to no tool. */
  problems: Fault[];
  /** The revision that was agreed in each era; null if the server does not speak it. */
  protocols: { legacy: string | null; modern: string | null };
  tool_list_tokens: number;
  /** The tools that were not called because they may write. */
  left_out: string[];
}

export interface FuzzFailure {
  label: string;
  status: "crash" | "timeout" | "protocol";
  detail: string;
  duration_ms: number;
  fault: FaultKind | "accepted_invalid";
  /** The simplest input that was found to cause it. */
  args: Record<string, unknown>;
  /** How many inputs caused it. */
  count: number;
  /** Set if the input did not cause it again by itself. */
  unconfirmed?: true;
  file?: string;
}

export interface FuzzedTool {
  tool: string;
  runs: number;
  passed: number;
  /** The calls that gave a result, and no refusal. */
  answered: number;
  failures?: FuzzFailure[];
  warnings?: string[];
  duration_ms: number;
}

export interface FuzzReport {
  server: string;
  transport: string;
  seed: number;
  runs_per_tool: number;
  tools: FuzzedTool[];
  /** A fault counts once, however many inputs cause it. */
  summary: Record<
    "tools_tested" | "total_runs" | "total_passed" | "total_failures" | "crashes" | "timeouts" | "protocol_errors",
    number
  >;
  problems: Fault[];
  left_out: string[];
}

export const isFaulty = ({ status }: AuditResult): boolean => status === "crash" || status === "timeout";
