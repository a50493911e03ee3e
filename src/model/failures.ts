import type { Frame, Problem, TestRef } from "../../protocol/events.ts";
import { joinId } from "./ids.ts";
import type { Failure } from "./results.ts";
import { SecretMask } from "./secrets.ts";
import { withoutPage } from "./testing-library.ts";
import { cut, detached, firstLine } from "./text.ts";

const LONGEST_DOM = 20_000;

/** What building a failure needs to know of the project's files. */
export interface ProjectFiles {
  /** A path as replies give it. */
  relative(path: string): string;
  /** The frame with a relative path and its source line, marked as `library` unless it is the project's. */
  locate(frame: Frame): Frame;
  /** Plain text with relative paths. */
  tidy(text: string): string;
}

export const placeOf = (frame: Frame): string => `${frame.file}:${frame.line}`;

export const projectFrames = (frames: readonly Frame[] = []): Frame[] =>
  frames.filter((frame) => !frame.library && !frame.hidden);

export function toFailure(test: TestRef & { phase?: string }, problem: Problem, files: ProjectFiles): Failure {
  const mask = new SecretMask();
  const locate = (frames: Frame[] = []): Frame[] => frames.map((frame) => maskValues(files.locate(frame), mask, files));
  // Variables come first, since the secrets found in them are then masked in all the texts.
  const frames = locate(problem.frames);
  const located = problem.causes?.map((cause) => ({ ...cause, frames: locate(cause.frames) }));
  const tidy = (text: string): string => mask.text(files.tidy(text));
  for (const frame of [...frames, ...(located ?? []).flatMap((cause) => cause.frames)]) {
    frame.source &&= mask.text(frame.source);
    frame.values &&= mapValues(frame.values, (text) => mask.text(text));
    frame.locals &&= mapValues(frame.locals, (text) => mask.text(text));
  }
  const causes = located?.map((cause) => {
    const message = tidy(cause.message);
    return {
      ...cause,
      message: withoutPage(message)?.message ?? message,
      notes: cause.notes ? tidy(cause.notes) : undefined,
    };
  });

  const file = files.relative(test.file);
  const own = projectFrames(frames);
  const inFile = own.filter((frame) => frame.file === file);
  const at = inFile.find((frame) => frame.values) ?? inFile[0];
  const swallowed = causes?.find((cause) => cause.swallowed);
  const deepest = projectFrames(swallowed?.frames).at(-1) ?? own.at(-1);
  const origin = deepest && (!at || placeOf(deepest) !== placeOf(at)) ? deepest : undefined;
  const whole = tidy(problem.message).replace(/^AssertionError: (?=assert )/, "");
  const diff = problem.diff && tidy(problem.diff);
  // `waitFor` adds the page to any error, so it may follow a diff.
  const [inMessage, inDiff] = [withoutPage(whole), diff ? withoutPage(diff) : undefined];
  const message = inMessage?.message ?? whole;
  const dom = (inMessage ?? inDiff)?.dom;
  return {
    id: joinId(file, test.name),
    file,
    project: test.project,
    phase: test.phase,
    message: detached(message),
    notes: problem.notes ? tidy(problem.notes) : undefined,
    dom: dom && detached(cut(dom, LONGEST_DOM)),
    at,
    origin,
    frames,
    causes,
    diff: inDiff ? detached(inDiff.message) : diff,
    output: problem.output && tidy(problem.output),
    attachments: problem.attachments?.map((each) => ({ ...each, path: files.relative(each.path) })),
    causeKey: detached(causeKey(swallowed?.message ?? message, origin)),
  };
}

type Variables = Record<string, string>;

const mapValues = (variables: Variables, change: (value: string, name: string) => string): Variables =>
  Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, change(value, name)]));

function maskValues(frame: Frame, mask: SecretMask, files: ProjectFiles): Frame {
  const masked = (variables?: Variables): Variables | undefined =>
    variables && mapValues(variables, (value, name) => mask.value(name, files.tidy(value)));
  return { ...frame, values: masked(frame.values), locals: masked(frame.locals) };
}

/** The same origin and kind of error, or the same message once numbers, strings and paths are set aside. */
function causeKey(message: string, origin: Frame | undefined): string {
  const line = firstLine(message.slice(0, 500));
  if (origin) return `${placeOf(origin)} ${/^[\w.]+(?=:|$)/.exec(line)?.[0] ?? ""}`;
  return line
    .replace(/\bb?(?=['"])/g, "")
    .replace(/'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\.\/\S+|0x[\da-f]+|-?\d+(?:\.\d+)?/gi, "_");
}

/** Just enough to count, group and rerun a failure. `shared` holds one copy of each text that failures repeat. */
export function abridge(failure: Failure, shared: Map<string, string>): Failure {
  const { id, file, project, phase, message, at, origin, causeKey } = failure;
  const once = (text: string): string => shared.get(text) ?? (shared.set(text, text).get(text) as string);
  const short = once(detached(cut(firstLine(message), 160)));
  return {
    id,
    file,
    project,
    phase,
    message: short,
    at: at && { file, line: at.line },
    origin: origin && { file: once(origin.file), line: origin.line },
    causeKey: once(causeKey),
    abridged: true,
  };
}
