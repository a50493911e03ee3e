import { withIntegers } from "../../assertions/exact-integers.ts";
import { Conversation, type Exchange, nameOf } from "../../assertions/intercept/conversation.ts";
import { callOf, Recorder } from "../../assertions/intercept/recorder.ts";
import { relay } from "../../assertions/intercept/relay.ts";
import { forbiddenTools, loadRules, violationOf } from "../../assertions/intercept/rules.ts";
import { Secrets } from "../../assertions/secrets.ts";
import { Refusal } from "../../model/refusal.ts";
import { asLines, head, indent, plural, some } from "../../model/text.ts";
import type { Flags } from "./flags.ts";
import { printError } from "./output.ts";

const ARGUMENTS = { characters: 200, lines: 1 };
/** How long output that nobody reads may delay the exit, once the end has been asked for. */
const FLUSH_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Standard output belongs to the protocol, so all of the report goes to standard error. */
export async function intercept(flags: Flags, shutdown: AbortSignal): Promise<void> {
  const { env } = process;
  const server = flags.server();
  const [trajectory, folder] = [flags.text("trajectory"), flags.text("output")];
  const timeoutMs = flags.milliseconds("timeout");
  const consent = flags.consent();
  if (!server.command) throw new Refusal("intercept relays stdio only, so --server must be a command");
  if (!trajectory && !folder) throw new Refusal("--trajectory or --output is required");
  const rules = trajectory ? loadRules(trajectory, env) : [];
  const secrets = new Secrets(env);
  const recorder = folder ? new Recorder({ folder, server, consent, secrets }) : undefined;
  const conversation: Conversation = new Conversation({
    forbidden: forbiddenTools(rules),
    onAnswer: (exchange, answer) => recorder?.record(exchange, answer, conversation),
  });

  process.stderr.on("error", () => {});
  const timeout = new AbortController();
  if (timeoutMs) setTimeout(() => timeout.abort(), Math.min(timeoutMs, LONGEST_TIMER_MS)).unref();
  const signal = AbortSignal.any([shutdown, timeout.signal]);
  const command = { program: server.command, args: server.args ?? [], cwd: process.cwd(), env };
  const fault = await relay(command, process, conversation, signal);
  if (signal.aborted) setTimeout(() => process.exit(), FLUSH_MS).unref();

  const { calls, unreadable } = conversation;
  // A later call can show that an argument of an earlier one is a secret.
  for (const { params } of calls) secrets.inValue(params.arguments);
  recorder?.maskAgain();
  if (timeout.signal.aborted) printError(`Ended by --timeout ${flags.text("timeout")}`);
  printError(asLines([plural(calls.length, "tool call"), ...calls.map((call) => callLine(call, secrets))]));
  if (recorder) printError(recordingText(recorder));

  const unanswered = shutdown.aborted ? [] : calls.filter(({ outcome }) => outcome === "no answer");
  const isEmpty = calls.length === 0 && (rules.length > 0 || !recorder?.files.length);
  const problem =
    fault ||
    (unreadable > 0 && `${plural(unreadable, "line")} with a tool call could not be read as JSON`) ||
    (unanswered.length > 0 && `the server did not answer ${some(unanswered.map(nameOf))}`) ||
    (isEmpty && "no tool call was seen");
  let failed = 0;
  for (const rule of isEmpty ? [] : rules) {
    const violation = violationOf(rule, calls.map(callOf), secrets);
    if (violation) failed++;
    if (violation) printError(`FAIL  ${rule.name}\n${indent(violation, "      ")}`);
    // Half a conversation proves no rule.
    else if (!problem) printError(`PASS  ${rule.name}`);
  }
  const reason = problem || recorder?.fault || (failed > 0 && `${plural(failed, "trajectory check")} failed`);
  if (reason) throw new Refusal(reason);
}

function callLine(call: Exchange, secrets: Secrets): string {
  const args = head(withIntegers(JSON.stringify(secrets.inValue(call.params.arguments ?? {}))), ARGUMENTS);
  return `  ${nameOf(call).replace(/\s/g, " ")} ${args}${call.outcome === "ok" ? "" : ` (${call.outcome})`}`;
}

function recordingText({ files, leftOut }: Recorder): string {
  const unasked = [...new Set(files.flatMap(({ draft }) => draft.unasked))];
  return asLines([
    `${plural(files.length, "assertion")} recorded`,
    ...files.map(({ file, skipped }) => `  ${file}${skipped ? ` (skip: ${skipped})` : ""}`),
    ...leftOut.map((each) => `  not recorded, ${each}`),
    unasked.length > 0 &&
      `Not listed as read-only: ${some(unasked, 50)}. Remove the skips, or record with --include-writes or --include-tools a,b.`,
  ]);
}
