// Runs tests while a reporter looks at lines, or follows calls.

import type { Focus, Place } from "../../protocol/inspect.ts";
import { type CallTree, everyCall, type InspectedRun, InspectionTally, type Stop } from "../model/inspection.ts";
import { Refusal } from "../model/refusal.ts";
import { cut, joinLines } from "../model/text.ts";
import type { Project } from "../project/project.ts";
import { SourceFiles } from "../project/source-files.ts";
import type { Limits } from "../system/capture.ts";
import { isFile, readText, realPath } from "../system/files.ts";
import { WorkTreeChanges } from "../trees/changes.ts";
import { lookCloser } from "./look-closer.ts";
import { type Caller, limitsFor, runTests } from "./run-tests.ts";

const SOURCE = /\.(py|[cm]?[jt]s|[jt]sx|vue|svelte|astro)$/;
const TIMED_OUT = /timed? ?out|deadline/i;
const SLOWED = "Looking slows a test down. If it does not time out without inspect, name a line that runs less often.";

export interface InspectRequest {
  nodeIds: string[];
  at: string[];
  expressions: string[];
  path?: string;
  interpreter?: string;
  timeoutSeconds?: number;
}

export async function inspectTests(request: InspectRequest, caller: Caller): Promise<InspectedRun> {
  const { project } = caller;
  const { expressions, path, interpreter } = request;
  const limits = limitsFor({ ...request, path: path ?? request.nodeIds[0] }, caller);
  const found: [Place, Stop][] = [];
  for (const each of new Set(request.at)) found.push(await placeOf(each, request, project, limits));
  const places = found.map(([place]) => place);
  const stops = found.map(([, stop]) => stop);

  const inspect = async (nodeIds: string[], focus?: Focus): Promise<InspectedRun> => {
    const tally = new InspectionTally(stops, expressions, new SourceFiles(project.folder(project.root)));
    const options = { interpreter, inspect: { places, expressions, focus } };
    const run = await runTests({ nodeIds, path, options, limits, onEvent: (event) => tally.add(event) }, caller);
    return { ...run, inspection: tally.result() };
  };
  const changes = places.length === 0 ? changedLines(project, path, limits) : undefined;
  const run = await inspect(request.nodeIds).finally(() => changes);
  const empty = stops.find(({ state }) => state === "empty");
  if (empty) throw noCode(empty);
  await lookCloser(run, inspect);
  const isChanged = await changes;
  for (const call of everyCall(run.inspection.trees.flatMap(({ calls }) => calls)))
    call.isChanged = isChanged?.(call.file, call.span);
  const wasSlowed =
    stops.some(({ visits }) => visits.some(({ count, hits }) => count > hits.length)) ||
    run.inspection.trees.some(isHeavy);
  const mayBeOurs = wasSlowed && run.failures.some(({ message }) => TIMED_OUT.test(message));
  return { ...run, message: joinLines(run.message, mayBeOurs && SLOWED) };
}

const isHeavy = (tree: CallTree): boolean => [tree, ...tree.calls].some(({ isShortOfTime }) => isShortOfTime);

const noCode = ({ file, line, source }: Stop): Refusal =>
  new Refusal(
    `at: ${file}:${line} has no code that runs${source ? `: ${cut(source, 80)}` : ""}. Name the line of a statement.`,
  );

async function placeOf(
  given: string,
  { path, expressions }: InspectRequest,
  project: Project,
  limits: Limits,
): Promise<[Place, Stop]> {
  // A stack's places have a column too.
  const [, name, digits] = /^(.+?):(\d{1,9})(?::\d+)?$/s.exec(given.trim()) ?? [];
  if (!name) throw new Refusal(`at: "${cut(given, 200)}" is not a place. Write file:line, such as src/cart.py:12.`);
  const file = await project.resolve(name, "at", limits, path);
  if (isFile(file) && !SOURCE.test(file))
    throw new Refusal(`at: "${name}" is not a Python, JavaScript or TypeScript source.`);
  const text = isFile(file) ? readText(file) : undefined;
  if (text === undefined) throw new Refusal(`at: "${name}" is not a file that can be read.`);
  const lines = text.replace(/(\r\n?|\n)$/, "").split(/\r\n?|\n/);
  const line = Number(digits);
  const stop: Stop = {
    file: project.relative(file),
    line,
    source: cut(lines[line - 1]?.trim() ?? "", 1000),
    visits: [],
  };
  if (line < 1 || line > lines.length)
    throw new Refusal(`at: ${stop.file} has no line ${line}. Its last is ${lines.length}.`);
  if (!stop.source) throw noCode(stop);
  // Python's reporter reads its own sources.
  if (file.endsWith(".py")) return [{ file: realPath(file), line }, stop];
  const { sourcePlaceOf } = await import("../runners/javascript/source-place.ts");
  const javascript = sourcePlaceOf(file, text, line, expressions);
  if (!javascript) throw noCode(stop);
  return [{ file: realPath(file), line, javascript }, stop];
}

type IsChanged = (file: string, span: [number, number]) => boolean;

/** Nothing where git cannot say, since changes only help to choose what is shown. */
async function changedLines(
  project: Project,
  path: string | undefined,
  limits: Limits,
): Promise<IsChanged | undefined> {
  try {
    const top = project.topOf(await project.resolve(path ?? ".", "path", limits));
    const changes = await WorkTreeChanges.since(undefined, project.git(top, limits));
    const [patches, files] = await Promise.all([changes.patches(), changes.files()]);
    const hunksOf = new Map(files.map((file) => [project.relative(file), patches.get(file)?.hunks]));
    return (file, [first, last]) =>
      Boolean(changes.commit) &&
      hunksOf.has(file) &&
      (hunksOf.get(file)?.some((hunk) => hunk.first <= last && hunk.first + Math.max(hunk.added, 1) > first) ?? true);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
