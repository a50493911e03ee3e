import type { Tool } from "@modelcontextprotocol/client";
import { type AuditReport, type AuditResult, isFaulty } from "../../model/probe-results.ts";
import { messageOf } from "../../model/refusal.ts";
import { detailOf, type Fault } from "../../model/server-faults.ts";
import { MODERN } from "../client/session.ts";
import { type Consent, isReadOnly, mayCall, refuseUnknownTools } from "../consent.ts";
import { fileInFixture } from "../fixture.ts";
import type { Server } from "../format/assertion.ts";
import { misfitOf } from "../inputs/fit.ts";
import { randomArguments } from "../inputs/random.ts";
import { type Arguments, sampleArguments } from "../inputs/sample.ts";
import type { SuiteOptions } from "../judge.ts";
import { estimatedTokens } from "../server-tools.ts";
import { isRefusal } from "./faults.ts";
import { Probe } from "./probe.ts";

export interface AuditOptions extends SuiteOptions {
  consent: Consent;
}

const RANDOM_TRIES = 20;
/** An older server may never answer the newer greeting, so the wait follows from its first start. */
const GREETING = { times: 3, leastMs: 3000 };
const NOT_CALLED = { is_error: false, has_content: false, duration_ms: 0 };

/** Calls each tool that it may with valid arguments, in each protocol era that the server speaks. */
export async function audit(server: Server, options: AuditOptions): Promise<{ report: AuditReport; tools: Tool[] }> {
  const first = new Probe(server, options);
  const second = new Probe({ ...server, protocol: MODERN }, options);
  const fixtureFile = fileInFixture(options.fixture);
  try {
    const started = performance.now();
    const { name, tools, protocol = "", fault } = await first.list();
    const greetingMs = Math.max((performance.now() - started) * GREETING.times, GREETING.leastMs);
    refuseUnknownTools(options.consent, tools);
    const problems = fault ? [fault] : [];
    const leftOut = tools.filter((tool) => !mayCall(tool.name, tools, options.consent));
    const results: AuditResult[] = [];
    for (const tool of tools) {
      results.push(
        leftOut.includes(tool) ? skipped(tool, "not marked readOnlyHint") : await check(first, tool, fixtureFile),
      );
      if (server.docker && !isReadOnly(tool)) await first.close();
    }
    await first.close();

    const isModern = protocol >= MODERN;
    const speaksBoth = !isModern && (await second.connects(greetingMs));
    if (speaksBoth) await checkAgain(second, results, problems, fixtureFile);
    const judged = results.filter((result) => result.status === "healthy" || isFaulty(result));
    const healthy = judged.filter((result) => !isFaulty(result)).length;
    const report: AuditReport = {
      server: name ?? "",
      transport: server.transport || "stdio",
      tool_count: tools.length,
      results,
      score: judged.length > 0 ? Math.floor((healthy * 100) / (judged.length + problems.length)) : null,
      generated_at: "",
      problems,
      protocols: { legacy: isModern ? null : protocol, modern: isModern ? protocol : speaksBoth ? MODERN : null },
      tool_list_tokens: estimatedTokens(tools),
      left_out: leftOut.map((tool) => tool.name),
    };
    return { report, tools };
  } finally {
    await Promise.all([first.close(), second.close()]);
  }
}

/** Adds what goes wrong only in the newer era. A tool that may write is not called a second time. */
async function checkAgain(
  probe: Probe,
  results: AuditResult[],
  problems: Fault[],
  fixtureFile?: string,
): Promise<void> {
  const only = `only in protocol ${MODERN}: `;
  const listing = await probe.list().catch((error) => {
    problems.push({ kind: "invalid_answer", message: `${only}the tools could not be listed: ${messageOf(error)}` });
  });
  if (!listing) return;
  const { tools, fault } = listing;
  if (fault && problems.length === 0) problems.push({ ...fault, message: only + fault.message });
  for (const [at, before] of results.entries()) {
    const tool = tools.find(({ name }) => name === before.tool);
    if (!tool || !mayCall(tool.name, tools, []) || isFaulty(before) || before.status === "skipped") continue;
    const result = await check(probe, tool, fixtureFile);
    if (isFaulty(result)) results[at] = { ...result, detail: only + result.detail };
  }
}

const skipped = ({ name, description }: Tool, detail: string): AuditResult => ({
  tool: name,
  description,
  status: "skipped" as const,
  detail,
  ...NOT_CALLED,
});

/** The first fault, or else the first result, or else the first refusal. */
async function check(probe: Probe, tool: Tool, fixtureFile?: string): Promise<AuditResult> {
  const results: AuditResult[] = [];
  for (const args of validInputs(tool, fixtureFile)) {
    const result = await call(probe, tool, args);
    if (result.fault === "died" && isReadOnly(tool) && (await call(probe, tool, args)).status === "healthy")
      return {
        ...result,
        detail: `${result.detail}\nA new server survived this call, so an earlier call may be the cause.`,
      };
    if (isFaulty(result)) return result;
    results.push(result);
  }
  const best = results.find(({ status }) => status === "healthy") ?? results[0];
  return best ?? skipped(tool, "no harmless input that fits its schema could be made up");
}

async function call(probe: Probe, tool: Tool, args: Arguments): Promise<AuditResult> {
  const about = { tool: tool.name, description: tool.description };
  if (!(await probe.connects())) return skipped(tool, "not reached: the server did not come back");
  const { answer, fault, duration_ms } = await probe.call(tool, args, true);
  const seen = { is_error: answer?.isError ?? false, has_content: Boolean(answer?.text), duration_ms };
  if (fault) {
    const [status, error_code] = fault.kind === "hang" ? (["timeout", "E202"] as const) : (["crash", "E201"] as const);
    return { ...about, status, error_code, fault: fault.kind, detail: detailOf(fault), args, ...seen };
  }
  if (!answer) return { ...skipped(tool, "still reporting progress when its time was up. Raise --timeout"), ...seen };
  if (isRefusal(answer)) return { ...about, status: "refused", detail: probe.excerpt(answer.text), args, ...seen };
  return { ...about, status: "healthy", error_code: "E000", ...seen };
}

/** The required arguments alone, and as many more as fit. The generator helps out where neither fits. */
function validInputs(tool: Tool, fixtureFile?: string): Arguments[] {
  const fits = (args: Arguments | undefined): args is Arguments => args !== undefined && !misfitOf(tool, args);
  const fewest = sampleArguments(tool, fixtureFile);
  const all = sampleArguments(tool, fixtureFile, true);
  let most = fits(all) ? all : fewest;
  for (const [name, value] of Object.entries(all))
    if (fits({ ...most, [name]: value })) most = { ...most, [name]: value };
  const samples = (JSON.stringify(fewest) === JSON.stringify(most) ? [fewest] : [fewest, most]).filter(fits);
  if (samples.length > 0) return samples;
  const generated = Array.from({ length: RANDOM_TRIES }, (_, seed) => randomArguments(tool, seed, fixtureFile));
  return generated.filter(fits).slice(0, 1);
}
