import { setTimeout as sleep } from "node:timers/promises";
import type { Answer } from "../model/assertion-results.ts";
import { Refusal } from "../model/refusal.ts";
import { asAnswer, type Requests } from "./client/requests.ts";
import { withoutMark } from "./exact-integers.ts";
import { filesBefore, type Miss, missesIn } from "./expectations.ts";
import type { Assertion, Expectations, SetupStep } from "./format/assertion.ts";
import { parseDuration } from "./format/duration.ts";
import { goJson, parseJson, valueAt, withSortedKeys } from "./json-values.ts";
import { isUpdateOf, logMisses, notificationMisses, progressMisses } from "./notifications.ts";
import { FIXTURE, type Placeholders } from "./placeholders.ts";

/** How long late notifications are waited for. */
const SETTLE_MS = 100;
const NO_ANSWER: Answer = { text: "", isError: false };

export interface Verdict {
  answer?: Answer;
  /** The first expectation that does not hold. */
  miss?: Miss;
}

interface ToolBlock {
  tool?: string;
  args?: Record<string, unknown>;
  expect?: Expectations;
}

export const toolBlockOf = (assertion: Assertion): ToolBlock | undefined =>
  assertion.assert ?? assertion.assert_sampling ?? assertion.assert_logging ?? assertion.assert_notifications;

/** Runs an assertion's setup and its block on an open session. */
export async function runBlock(assertion: Assertion, requests: Requests, placeholders: Placeholders): Promise<Verdict> {
  const { assert_resources: resources, assert_logging: logging, assert_notifications: listening } = assertion;
  const block = toolBlockOf(assertion);
  const expect: Expectations =
    (block ?? resources ?? assertion.assert_prompts ?? assertion.assert_completion)?.expect ?? {};
  requests.wantsProgress = Boolean(
    assertion.assert?.capture_progress || listening || expect.min_progress !== undefined,
  );
  const { notifications } = requests.session;

  if (logging?.set_level) await requests.setLogLevel(logging.set_level);
  if (!logging) notifications.length = 0;
  for (const step of assertion.setup ?? []) await runSetupStep(step, requests, placeholders);
  const before = filesBefore(expect, placeholders);
  const subscribed = resources?.subscribe && placeholders.fill(resources.subscribe);
  if (subscribed) await requests.subscribe(subscribed);
  // The refusal of a path with the placeholder left in it would pass for a proper one.
  if (expect.no_fault && !placeholders.fixture && JSON.stringify(block?.args ?? {}).includes(FIXTURE))
    throw new Refusal(`the arguments hold ${FIXTURE}, which needs --fixture`);
  const asked = performance.now();
  const answer = await ask(assertion, requests, placeholders).catch(asAnswer);
  const tookMs = performance.now() - asked;
  if (logging || listening || expect.no_fault || resources?.expect_notification !== undefined) await sleep(SETTLE_MS);

  async function* misses(): AsyncGenerator<Miss> {
    if (expect.no_fault) yield* faultMisses(block, answer, requests);
    if (tookMs > (parseDuration(expect.answers_within ?? "") ?? Infinity))
      yield { expected: `an answer within ${expect.answers_within}`, actual: `one after ${Math.round(tookMs)} ms` };
    yield* missesIn(answer, expect, placeholders, before);
    yield* progressMisses(notifications, expect);
    if (logging) yield* logMisses(notifications, placeholders.fill(expect));
    if (listening) yield* notificationMisses(notifications, placeholders.fill(expect));
    if (subscribed && resources?.expect_notification === !isUpdateOf(subscribed, notifications)) {
      yield { expected: `${resources.expect_notification ? "an" : "no"} update of ${subscribed}` };
    }
    if (expect.matches_output_schema !== undefined)
      yield* schemaMisses(block?.tool, answer, expect.matches_output_schema, requests);
  }
  const { value: miss } = await misses().next();
  if (resources?.unsubscribe) await requests.unsubscribe(placeholders.fill(resources.unsubscribe));
  return { answer, miss };
}

async function runSetupStep(step: SetupStep, requests: Requests, placeholders: Placeholders): Promise<void> {
  const { tool, args = {}, capture = {} } = step;
  const { text, isError } = await requests.callTool(tool, placeholders.fill(args));
  if (isError) throw new Refusal(`the setup step ${tool} returned an error: ${text}`);
  for (const [name, path] of Object.entries(capture)) {
    const value = path === "$" ? text : valueAt(parseJson(text), path);
    if (value === undefined)
      throw new Refusal(`the setup step ${tool} has nothing at ${path} to capture as ${name}. It returned: ${text}`);
    placeholders.capture(name, typeof value === "string" ? withoutMark(value) : goJson(withSortedKeys(value)));
  }
}

async function ask(assertion: Assertion, requests: Requests, placeholders: Placeholders): Promise<Answer> {
  const { assert_resources: resources, assert_prompts: prompts, assert_completion: completion } = assertion;
  const fill = (text = ""): string => placeholders.fillOrDrop(text);
  const { tool, args = {} } = toolBlockOf(assertion) ?? {};
  if (tool) return requests.callTool(tool, placeholders.fill(args));
  if (resources?.list) return requests.listResources(fill(resources.list.cursor));
  if (resources?.read) return requests.readResource(fill(resources.read));
  if (prompts?.list) return requests.listPrompts(fill(prompts.list.cursor));
  if (prompts?.get) {
    const filled = Object.entries(prompts.get.arguments ?? {}).map(([name, value]) => [name, fill(value)]);
    return requests.getPrompt(fill(prompts.get.name), Object.fromEntries(filled));
  }
  if (!completion) return NO_ANSWER;
  const { name, value = "" } = placeholders.fill(completion.argument);
  return requests.complete(completion.ref.type, placeholders.fill(completion.ref.name), { name, value });
}

async function* faultMisses({ tool, args }: ToolBlock = {}, answer: Answer, requests: Requests): AsyncGenerator<Miss> {
  const { faultInAnswer, faultInProcess } = await import("./probe/faults.ts");
  const inProcess = faultInProcess(requests.session.localServer);
  const definition = inProcess ? undefined : (await requests.listTools()).find(({ name }) => name === tool);
  const fault = inProcess ?? faultInAnswer(answer, definition, args, requests.session.localServer?.stderr);
  if (fault) yield { expected: "a result or a proper refusal", actual: fault.message };
  // The refusal of a misspelt name would pass for a proper one.
  else if (!definition) yield { expected: `the server to list the tool ${tool}` };
}

async function* schemaMisses(
  tool: string | undefined,
  { structured }: Answer,
  wanted: boolean,
  requests: Requests,
): AsyncGenerator<Miss> {
  const schema = (await requests.listTools()).find(({ name }) => name === tool)?.outputSchema;
  if (!schema) return yield { expected: `${tool} to declare an output schema` };
  const { validatorOf } = await import("./validator.ts");
  const misfit = validatorOf(schema)(structured);
  if (!misfit === wanted) return;
  const actual =
    structured === undefined ? "no structuredContent" : `${misfit ?? "a fit"}, in ${JSON.stringify(structured)}`;
  yield { expected: `structuredContent that ${wanted ? "fits" : "does not fit"} the output schema`, actual };
}
