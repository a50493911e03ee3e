import { appendFileSync, existsSync } from "node:fs";
import { readBaseline, regressions, saveBaseline } from "../../assertions/baseline.ts";
import { runSuite } from "../../assertions/run-suite.ts";
import { writeJson } from "../../assertions/stored-json.ts";
import { countStatuses, type Judged, publicResult } from "../../model/assertion-results.ts";
import { Refusal } from "../../model/refusal.ts";
import { plural } from "../../model/text.ts";
import {
  assertionsJunit,
  assertionsMarkdown,
  badge,
  reliability,
  resultLine,
  summaryLine,
} from "../../render/assertion-reports.ts";
import { realPath } from "../../system/files.ts";
import { writeText } from "../../system/writing.ts";
import { BadFlag, type Flags } from "./flags.ts";
import { print, printError, printJson } from "./output.ts";

export async function run(flags: Flags, signal: AbortSignal): Promise<void> {
  const { results, regressed } = await runAndReport(flags, signal, flags.text("markdown"));
  const { failed } = countStatuses(results);
  if (failed > 0) throw new Refusal(`${failed} assertion(s) failed`);
  if (regressed > 0) throw new Refusal(`${regressed} regression(s) detected`);
}

export async function ci(flags: Flags, signal: AbortSignal): Promise<void> {
  const threshold = flags.integer("threshold", 100, 0, 100);
  const failOnRegression = flags.isOn("fail-on-regression");
  if (failOnRegression && !flags.text("baseline")) throw new Refusal("--fail-on-regression needs --baseline");
  const markdown = flags.text("markdown") ?? process.env.GITHUB_STEP_SUMMARY;
  const { results, regressed } = await runAndReport(flags, signal, markdown);
  if (failOnRegression && regressed > 0) throw new Refusal(`${regressed} regression(s) detected`);
  const { passed, failed } = countStatuses(results);
  const rate = Math.floor((passed * 100) / Math.max(passed + failed, 1));
  if (rate < threshold) throw new Refusal(`pass rate ${rate}% is below threshold ${threshold}%`);
}

async function runAndReport(
  flags: Flags,
  signal: AbortSignal,
  markdown?: string,
): Promise<{ results: Judged[]; regressed: number }> {
  if (flags.isOn("fix")) throw new Refusal("--fix is not offered, because it serves one language server only");
  if (flags.text("filter") && flags.text("save-baseline"))
    throw new BadFlag("--save-baseline with --filter would drop the other assertions from the baseline");
  const json = flags.isOn("json");
  const options = flags.runOptions(signal);
  const [junit, badgeFile, baselineFile, saveTo] = ["junit", "badge", "baseline", "save-baseline"].map((name) =>
    flags.text(name),
  );
  const isFirstRun = baselineFile && baselineFile === saveTo && !existsSync(baselineFile);
  const baseline = baselineFile && !isFirstRun ? readBaseline(baselineFile) : [];
  const onResult = (result: Judged): undefined => void (json || print(resultLine(result)));
  const cases = flags.cases();
  const results = await runSuite(cases, { ...options, onResult });
  if (signal.aborted) throw new Refusal("interrupted");

  if (json) printJson(results.map(publicResult));
  else print(["", summaryLine(results), ...(reliability(results)?.lines ?? [])].join("\n"));
  const regressed = regressions(baseline, results);
  // Standard output may be JSON.
  const say = json ? printError : print;
  for (const { name, status } of regressed) say(`Regression: ${name} was PASS, and is ${status}`);

  if (junit) writeText(junit, assertionsJunit(results));
  if (markdown) appendFileSync(markdown, assertionsMarkdown(results));
  if (badgeFile) writeJson(badgeFile, badge(results));
  // Such a file has lost its name too, so no baseline or threshold can judge it.
  const unreadable = cases.filter(({ fault }) => fault).length;
  if (unreadable > 0)
    throw new Refusal(
      `${plural(unreadable, "file")} could not be read${saveTo ? `, so ${saveTo} is not written` : ""}`,
    );
  if (saveTo) {
    const wouldHide = regressed.length > 0 && realPath(saveTo) === realPath(baselineFile ?? "");
    const serverless = new Set(cases.flatMap(({ file, assertion }) => (assertion?.trajectory?.length ? file : [])));
    const asked = results.filter(({ file, status }) => status !== "SKIP" && !serverless.has(file));
    if (wouldHide) console.error(`${saveTo} is kept as it was, because of ${plural(regressed.length, "regression")}`);
    else if (
      asked.length > 0 &&
      !asked.some(({ status, answer }) => status === "PASS" || (answer && answer.errorCode === undefined))
    )
      console.error(`${saveTo} is not written, because no server answered`);
    else saveBaseline(saveTo, results);
  }
  return { results, regressed: regressed.length };
}
