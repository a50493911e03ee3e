import { resolve } from "node:path";
import type { Judged } from "../model/assertion-results.ts";
import { messageOf } from "../model/refusal.ts";
import { asLines, head, type Part, plain } from "../model/text.ts";
import type { Env } from "../system/environment.ts";
import { runBlock, toolBlockOf, type Verdict } from "./blocks.ts";
import { redactor, unbuffered, withOverride } from "./client/server-settings.ts";
import type { Assertion, Server } from "./format/assertion.ts";
import { parseDuration } from "./format/duration.ts";
import { Placeholders } from "./placeholders.ts";
import type { Case } from "./suite.ts";
import { trajectoryMisses } from "./trajectory.ts";
import type { Workbench } from "./workbench.ts";

export interface SuiteOptions {
  fixture?: string;
  server?: string;
  docker?: string;
  timeoutMs: number;
  signal: AbortSignal;
  env: Env;
}

const EXCERPT = { characters: 1000, lines: 20 };

/** An assertion's server, with the command line's overrides and the block's own needs. */
export function serverOf(assertion: Assertion | undefined, options: Pick<SuiteOptions, "server" | "docker">): Server {
  const given = withOverride(assertion?.server ?? {}, options.server);
  const server = assertion && toolBlockOf(assertion)?.expect?.no_fault ? unbuffered(given) : given;
  const mock = assertion?.assert_sampling;
  const sampling = server.client_capabilities?.sampling ?? (mock && { text: mock.mock_text, model: mock.mock_model });
  return {
    ...server,
    docker: server.docker || options.docker,
    client_capabilities: { ...server.client_capabilities, sampling },
  };
}

/** Runs one trial of one case. Whatever goes wrong becomes its FAIL, and leaves `answer` out. */
export async function judge(
  { file, name, assertion, fault }: Case,
  trial: number,
  bench: Workbench,
  options: SuiteOptions,
): Promise<Judged> {
  const started = performance.now();
  const result = (status: Judged["status"], detail?: string, answer?: Judged["answer"]): Judged => ({
    ...{ name, status, detail, duration_ms: Math.round(performance.now() - started), trial },
    ...{ file, answer },
  });
  if (!assertion) return result("FAIL", fault);
  const needed = assertion.skip_unless_env;
  if (assertion.skip) return result("SKIP");
  if (needed && !options.env[needed]) return result("SKIP", `skipped: env var ${needed} not set`);

  const redact = redactor(assertion.server, options.env);
  const asOriginal = (text: string): string => bench.withPlaceholder(text, resolve(options.fixture ?? ""));
  const tidy = (text: string): string => head(plain(redact(asOriginal(text))), EXCERPT);
  const failure = (lines: Part[]): string => asLines([...lines, ...bench.outputLines(redact)]);
  try {
    const { miss, answer } = await verdictOn(assertion, bench, options);
    const reported = answer && { ...answer, fixture: bench.fixturePath };
    if (!miss) return result("PASS", undefined, reported);
    const serverError =
      answer?.isError && !miss.actual?.includes(answer.text) && `the server's error: ${tidy(answer.text)}`;
    const actual = miss.actual !== undefined && `got: ${tidy(miss.actual) || "nothing"}`;
    return result("FAIL", failure([`expected ${tidy(miss.expected)}`, actual, serverError]), reported);
  } catch (error) {
    return result("FAIL", failure([tidy(messageOf(error))]));
  }
}

async function verdictOn(
  assertion: Assertion,
  bench: Workbench,
  { fixture, timeoutMs, signal }: SuiteOptions,
): Promise<Verdict> {
  if (assertion.trajectory?.length)
    return { miss: trajectoryMisses(assertion, new Placeholders(fixture)).next().value };
  const milliseconds = parseDuration(assertion.timeout ?? "") ?? timeoutMs;
  return bench.use(milliseconds, signal, (requests, placeholders) => runBlock(assertion, requests, placeholders));
}
