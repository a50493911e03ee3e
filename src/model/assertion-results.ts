import { groupBy } from "./group-by.ts";

export type AssertionStatus = "PASS" | "FAIL" | "SKIP";

/** One trial of one assertion, with the fields of mcp-assert's JSON. */
export interface AssertionResult {
  name: string;
  status: AssertionStatus;
  detail?: string;
  duration_ms: number;
  trial: number;
}

/** What a request got from the server. */
export interface Answer {
  text: string;
  isError: boolean;
  structured?: unknown;
  /** The content that is not text, such as images. */
  media?: unknown[];
  /** Set if this is a JSON-RPC error, whose message is the text. */
  errorCode?: number;
}

export interface Judged extends AssertionResult {
  file: string;
  /** What the server answered, if it got that far, and the path that `{{fixture}}` stood for. */
  answer?: Answer & { fixture?: string };
}

export const publicResult = ({ file, answer, ...result }: Judged): AssertionResult => result;

export function countStatuses(results: readonly AssertionResult[]): Record<"passed" | "failed" | "skipped", number> {
  const count = (wanted: AssertionStatus): number => results.filter(({ status }) => status === wanted).length;
  return { passed: count("PASS"), failed: count("FAIL"), skipped: count("SKIP") };
}

/** The trials of each assertion. Two files may share a name. */
export function byAssertion(results: readonly Judged[]): { name: string; trials: Judged[] }[] {
  const files = groupBy(results, ({ file }) => file);
  return [...files.values()].map((trials) => ({ name: trials[0]?.name ?? "", trials }));
}
