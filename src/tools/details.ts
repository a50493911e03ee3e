import * as z from "zod";
import type { Check } from "../model/findings.ts";
import type { InspectedRun } from "../model/inspection.ts";
import type { Mutation } from "../model/mutants/result.ts";
import { Refusal } from "../model/refusal.ts";
import type { CoverageRun, TestRun } from "../model/results.ts";
import { cut, joinLines } from "../model/text.ts";
import type { Verdict } from "../model/verdict.ts";
import { blameDetails } from "../render/blame-view.ts";
import { checkDetails, renderCheck } from "../render/check-view.ts";
import { coverageDetails, renderCoverage } from "../render/coverage-view.ts";
import { inspectionDetails, renderInspection } from "../render/inspection-view.ts";
import { renderListing } from "../render/listing-view.ts";
import { mutationDetails, renderMutation } from "../render/mutation-view.ts";
import { renderPage } from "../render/pages.ts";
import { aboutId, overview, slowest, warnings } from "../render/run-details.ts";
import { renderRun } from "../render/run-view.ts";
import { silencedDetails } from "../render/silenced-view.ts";
import { renderVerdict } from "../render/verdict-view.ts";
import { RunStore, type StoredRun } from "../system/run-store.ts";
import { flag, integer, text } from "./arguments.ts";
import { INTEGER, replySchema, STRING } from "./output-schemas.ts";
import { screenshots } from "./screenshots.ts";
import { defineTool, ONLY_READS, type Reply } from "./tool.ts";

const VIEWS = { slowest, warnings };

type Result = CoverageRun | InspectedRun | Check | Verdict | Mutation;

interface Question {
  id?: string;
  view?: keyof typeof VIEWS;
}

export const details = defineTool({
  name: "details",
  description:
    "Read a stored run in full, with no rerun: a failure's traceback, output and group, or all on a file or rule.",
  annotations: ONLY_READS,
  input: z.object({
    run: z
      .preprocess((id) => (typeof id === "number" ? String(id) : id), text())
      .optional()
      .describe("Default: the latest"),
    id: text().optional().describe("A test id, a file, a rule or a checker"),
    view: z.enum(["slowest", "warnings"]).optional(),
    page: integer(1, 1_000_000).optional().describe("From 1"),
    wait: flag().optional().describe("Wait for a running call, and give its result"),
  }),
  output: replySchema({ text: STRING, page: INTEGER, pages: INTEGER }),
  waitsItself: true,
  async run({ run, id, view, page, wait }, { project, longCalls, signal }) {
    if (id && view) throw new Refusal("Give id or view, not both.");
    const question = { id: id?.replace(/^\.\/|\/$/g, ""), view };
    const isWholeWanted = !id && !view && !page;
    const call = longCalls?.find(run);
    if (wait) await call?.wait(signal);
    const soFar = call?.soFar();
    if (call && soFar) {
      const text = isWholeWanted ? undefined : answer(soFar, "tests", question);
      if (text !== undefined) return renderPage(call.id, `Still running. So far:\n${text}`, page);
      if (run || wait || isWholeWanted) return call.reply();
    } else if (call && wait && isWholeWanted) {
      if (!signal.aborted) longCalls?.forget(call);
      const latest = new RunStore(project).list()[0]?.id ?? call.id;
      if (run || latest === call.id) return call.reply();
      return noted(call.reply(), `This is run ${call.id}. Run ${latest} is newer.`);
    }

    const problem = !run && project.cache.problem();
    if (problem) throw new Refusal(`The cache may lack the latest run. ${problem}`);
    const store = new RunStore(project);
    const candidates = chooseRuns(store.list(), run ?? (wait ? call?.id : undefined));
    for (const stored of candidates) {
      const result = store.load<Result>(stored);
      if (result && wait && isWholeWanted) return replyAgain(result, stored);
      const whole = result && answer(result, stored.kind, question);
      if (!result || whole === undefined) continue;
      const failures = (testsIn(result)?.failures ?? []).filter((failure) => failure.id === id);
      return {
        ...renderPage(stored.id, whole, page),
        images: (page ?? 1) === 1 ? screenshots(failures, project.root) : [],
        whole: () => ({ status: "ok", run: stored.id, text: whole }),
      };
    }
    const asked = id ? `"${cut(id, 300)}"` : (view ?? "anything");
    throw new Refusal(`Run ${candidates[0]?.id} has nothing on ${asked}. Call details with no id for what it holds.`);
  },
});

const noted = ({ text, data }: Reply, note: string): Reply => ({
  text: `${text}\n${note}`,
  data: { ...data, ...{ note } },
});

const testsIn = (result: Result): TestRun | undefined => {
  if ("mutants" in result) return result.failing;
  return "checks" in result ? result.tests : "findings" in result ? undefined : result;
};

/** A call that has ended answers `wait` as it would have answered itself. */
function replyAgain(result: Result, { id: runId, kind }: StoredRun): Reply {
  if ("mutants" in result) return renderMutation(result, runId);
  if ("checks" in result) return renderVerdict(result, runId);
  if ("findings" in result) return renderCheck(result, runId);
  if ("inspection" in result) return renderInspection(result, runId);
  if (kind === "listing") return renderListing(result, runId);
  return kind === "coverage" ? renderCoverage(result, { runId }) : renderRun(result, { runId });
}

/** The run asked for, or else the latest of each kind: listing tests does not hide the last failures. */
function chooseRuns(stored: StoredRun[], wanted: string | undefined): StoredRun[] {
  if (stored.length === 0) throw new Refusal("No run is stored for this project. Run the tests first.");
  const chosen = stored.filter((run, index) =>
    wanted ? run.id === wanted : stored.findIndex(({ kind }) => kind === run.kind) === index,
  );
  if (chosen.length > 0) return chosen;
  const latest = stored.slice(0, 3).map(({ id }) => id);
  throw new Refusal(`run: "${cut(wanted ?? "", 100)}" is not stored. The latest are ${latest.join(", ")}.`);
}

function answer(run: Result, kind: string, question: Question): string | undefined {
  const { id, view } = question;
  if ("mutants" in run)
    return run.failing ? answer(run.failing, kind, question) : view ? undefined : mutationDetails(run, id);
  if ("checks" in run) {
    const texts = [...(run.tests ? [run.tests] : []), ...run.checks].flatMap((part) => {
      const text = answer(part, kind, question);
      return text === undefined ? [] : `${"tool" in part ? part.tool : "tests"}: ${text}`;
    });
    return joinLines(...texts, !view && blameDetails(run.blame, id), !view && silencedDetails(run, id));
  }
  if ("findings" in run) return view ? undefined : checkDetails(run, id);
  if (view) return kind === "listing" && view === "slowest" ? undefined : VIEWS[view](run);
  if ("inspection" in run)
    return joinLines(id ? aboutId(run, id) : overview({ ...run, output: "" }), inspectionDetails(run, id));
  const tests = id ? aboutId(run, id) : overview(run.coverage ? { ...run, output: "" } : run);
  return [tests, coverageDetails(run, id)].filter((part) => part !== undefined).join("\n") || undefined;
}
