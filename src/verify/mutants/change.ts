// Splits a change into the code to mutate, the test files, and the rest.

import { readFileSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import type { MutableSource, TestOutline } from "../../../protocol/mutants.ts";
import type { EditedFile } from "../../model/edited-files.ts";
import type { Outlines } from "../../model/mutants/outlines.ts";
import { messageOf, Refusal } from "../../model/refusal.ts";
import { isCode } from "../../model/suppressions.ts";
import { isSourcePath, type Kind } from "../../project/ignore.ts";
import { LANGUAGES } from "../../runners/registry.ts";
import { stampOf } from "../../system/cache.ts";
import { isFile, isInside, realPath, statOf } from "../../system/files.ts";
import type { Base } from "../base.ts";
import { configsOf, definesTests, isAmongTests, isNamedAsTest } from "../test-files.ts";
import { outlineJavaScript } from "./javascript/outline.ts";
import { readJavaScript } from "./javascript/statements.ts";
import { type Parsed, type ParseRequest, parseWithPython } from "./python.ts";

const GENERATED_NAME = /(_pb2(_grpc)?\.py|[._-](generated|gen|pb)\.\w+)$|(^|[\\/])(__generated__|generated)[\\/]/;
const GENERATED_NOTE =
  /^\s*(#|\/\/|\/?\*|""").*(@generated|do not (edit|modify)|generated (by|from|with)\b|file (is|was) (auto\w*[- ]?)?generated)/im;
const HEADER_LINES = 8;

export interface SourceFile extends MutableSource {
  path: string;
  /** From the root. */
  file: string;
  /** Its probes begin with this. */
  name: string;
  language: string;
  /** It stands beside the product, as a script or an example does, and counts only if a test loads it. */
  isAside: boolean;
}

export interface Change {
  sources: SourceFile[];
  /** The changed files that hold tests, by their paths from the root. */
  tests: { stamps: Record<string, string>; today: Outlines; atBase: Outlines };
  /** The other changed files. */
  others: string[];
  /** Those of them that are not there for the tests alone. */
  code: string[];
  /** The source files that are not mutated, each with the reason. */
  leftOut: string[];
}

const languageOf = (path: string): string | undefined => LANGUAGES.find(({ reads }) => reads(path))?.name;

/** Only the code in `scope` is mutated. */
export async function readChange(base: Base, scope: string): Promise<Change> {
  const { project, top, written } = base;
  const isForTests = (path: string): boolean =>
    isAmongTests(path, project, top) || isNamedAsTest(path) || basename(path) === "conftest.py";
  const holdsTests = (path: string, text = base.sourceOf(path)): boolean =>
    Boolean(languageOf(path)) && isForTests(path) && definesTests(path, text) && !text.includes("pytest_plugins");
  const testPaths = written.filter((path) => holdsTests(path));
  const others = written.filter((path) => !testPaths.includes(path));
  const code = others.filter((path) => !isForTests(path));
  const wanted = code.filter((path) => isInside(path, scope) && isCode(path) && isFile(path));
  const reasons = new Map(wanted.map((path) => [path, whyLeftOut(path, base)]));
  const mutable = wanted.filter((path) => !reasons.get(path));
  const leftOut = [...reasons].flatMap(([path, why]) => (why ? `${project.relative(path)} (${why})` : []));

  const ofSources = (await base.edited(mutable))
    .map((each, at) => ({ path: each.file, before: each.before, lines: addedLines(each), name: String(at) }))
    .filter(({ lines }) => lines.length > 0);
  const ofTests = (ofSources.length > 0 ? await base.edited(testPaths) : []).map(({ file, before, after }) => ({
    file: project.relative(file),
    today: { path: file, text: after ?? "" },
    atBase: before === undefined ? undefined : { path: file, text: before },
  }));
  const parsed = await parse(
    [...ofSources, ...ofTests.flatMap(({ today, atBase }) => [today, atBase ?? []].flat())],
    base,
  );
  const outlines = (side: "today" | "atBase"): Outlines =>
    Object.fromEntries(ofTests.map((each) => [each.file, outlineIn(parsed, each[side])]));

  const sources = ofSources.map((request): SourceFile => {
    const { path, name } = request;
    const { value, problem } = parsed.get(request) as Parsed<MutableSource>;
    const file = project.relative(path);
    if (!value) throw new Refusal(`${file} does not parse: ${problem}`);
    return { ...value, path, file, name, language: languageOf(path) ?? "", isAside: isAside(path, base) };
  });
  const stamps = Object.fromEntries(testPaths.map((path) => [project.relative(path), stampOf(path)]));
  return { sources, tests: { stamps, today: outlines("today"), atBase: outlines("atBase") }, others, code, leftOut };
}

/** A test file that does not parse fails when it runs, and its runner says why. */
const outlineIn = (parsed: Map<ParseRequest, Parsed>, request?: ParseRequest): TestOutline =>
  ((request && parsed.get(request)?.value) ?? {}) as TestOutline;

function whyLeftOut(path: string, base: Base): string | undefined {
  const [text, name] = [base.sourceOf(path), relative(base.top, path)];
  const isIn = (...anywhere: Kind[]): boolean => !isSourcePath(name, { anywhere, atTop: [] });
  if (!languageOf(path)) return "not a kind of file that Assay mutates";
  // To write to a link would change the file behind it.
  if (realPath(path) !== path) return "a link";
  if (!text && statOf(path)?.size) return "too large";
  if (configsOf(path).length > 0 || isIn("support")) return "config or declarations";
  if (isIn("installed", "vendored")) return "vendored";
  const header = text.split("\n", HEADER_LINES).join("\n");
  return isIn("generated") || GENERATED_NAME.test(name) || GENERATED_NOTE.test(header) ? "generated" : undefined;
}

function isAside(path: string, { project, top }: Base): boolean {
  const owner = project
    .folder(dirname(path))
    .upwards(top)
    .find((each) => each.isNodePackage || each.has("pyproject.toml"));
  return [owner?.path ?? top, top].some((folder) => !isSourcePath(relative(folder, path)));
}

const addedLines = ({ hunks }: EditedFile): number[] =>
  hunks.flatMap(({ first, added }) => Array.from({ length: added }, (_, at) => first + at));

async function parse(requests: ParseRequest[], base: Base): Promise<Map<ParseRequest, Parsed>> {
  const isPython = ({ path }: ParseRequest): boolean => languageOf(path) === "python";
  const parsed = await parseWithPython(requests.filter(isPython), base);
  for (const request of requests.filter((each) => !isPython(each))) {
    const { path, text, before, lines = [], name = "" } = request;
    try {
      const value =
        text === undefined
          ? readJavaScript({ path, text: readFileSync(path, "utf8"), before, lines, name })
          : outlineJavaScript(path, text);
      parsed.set(request, { value });
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      parsed.set(request, { problem: messageOf(error) });
    }
  }
  return parsed;
}
