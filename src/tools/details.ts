import * as z from "zod";
import type { Check } from "../model/findings.ts";
import { Refusal } from "../model/refusal.ts";
import type { CoverageRun } from "../model/results.ts";
import { cut } from "../model/text.ts";
import { checkDetails } from "../render/check-view.ts";
import { coverageDetails } from "../render/coverage-view.ts";
import { renderPage } from "../render/pages.ts";
import { aboutId, overview, slowest, warnings } from "../render/run-details.ts";
import { RunStore, type StoredRun } from "../system/run-store.ts";
import { integer, text } from "./arguments.ts";
import { INTEGER, replySchema, STRING } from "./output-schemas.ts";
import { screenshots } from "./screenshots.ts";
import { defineTool, ONLY_READS } from "./tool.ts";

const VIEWS = { slowest, warnings };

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
    id: text().optional().describe("A test id, a file or a rule"),
    view: z.enum(["slowest", "warnings"]).optional(),
    page: integer(1, 1_000_000).optional(),
  }),
  output: replySchema({ text: STRING, page: INTEGER, pages: INTEGER }),
  async run({ run, id, view, page }, { workspace }) {
    if (id && view) throw new Refusal("Give id or view, not both.");
    const store = new RunStore(workspace.root);
    const candidates = chooseRuns(store.list(), run);
    for (const stored of candidates) {
      const result = store.load<CoverageRun | Check>(stored);
      const whole = result && answer(result, stored.kind, { id: id?.replace(/^\.\/|\/$/g, ""), view });
      if (whole === undefined) continue;
      return {
        ...renderPage(stored.id, whole, page),
        images:
          (page ?? 1) === 1
            ? screenshots(
                result && "failures" in result ? result.failures.filter((failure) => failure.id === id) : [],
                workspace.root,
              )
            : [],
        whole: () => ({ status: "ok", run: stored.id, text: whole }),
      };
    }
    const asked = id ? `"${cut(id, 300)}"` : (view ?? "anything");
    throw new Refusal(`Run ${candidates[0]?.id} has nothing on ${asked}. Call details with no id for what it holds.`);
  },
});

/** The run asked for, or else the latest of each kind: listing tests does not hide the last failures. */
function chooseRuns(stored: StoredRun[], wanted: string | undefined): StoredRun[] {
  if (stored.length === 0) throw new Refusal("No run is stored for this project. Run the tests first.");
  const chosen = stored.filter((run, index) =>
    wanted ? run.id === wanted : stored.findIndex(({ kind }) => kind === run.kind) === index,
  );
  if (chosen.length > 0) return chosen;
  throw new Refusal(
    `run: "${cut(wanted ?? "", 100)}" is not stored. The latest are ${stored
      .slice(0, 3)
      .map(({ id }) => id)
      .join(", ")}.`,
  );
}

function answer(run: CoverageRun | Check, kind: string, { id, view }: Question): string | undefined {
  if ("findings" in run) return view ? undefined : checkDetails(run, id);
  if (view) return kind === "listing" && view === "slowest" ? undefined : VIEWS[view](run);
  const tests = id ? aboutId(run, id) : overview(run.coverage ? { ...run, output: "" } : run);
  return [tests, coverageDetails(run, id)].filter((part) => part !== undefined).join("\n") || undefined;
}
