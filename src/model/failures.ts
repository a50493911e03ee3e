import type { Frame, Problem, TestRef } from "./events.ts";
import { joinId } from "./ids.ts";
import type { Failure } from "./results.ts";
import { SecretMask } from "./secrets.ts";
import { cut, detached, firstLine } from "./text.ts";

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
  const frames = locate(problem.frames);
  const tidy = (text: string): string => mask.text(files.tidy(text));
  for (const frame of frames) frame.source &&= mask.text(frame.source);
  const causes = problem.causes?.map((cause) => ({
    ...cause,
    message: tidy(cause.message),
    frames: locate(cause.frames),
  }));

  const file = files.relative(test.file);
  const own = projectFrames(frames);
  const inFile = own.filter((frame) => frame.file === file);
  const at = inFile.find((frame) => frame.values) ?? inFile[0];
  const swallowed = causes?.find((cause) => cause.swallowed);
  const deepest = projectFrames(swallowed?.frames).at(-1) ?? own.at(-1);
  const origin = deepest && (!at || placeOf(deepest) !== placeOf(at)) ? deepest : undefined;
  const message = tidy(problem.message).replace(/^AssertionError: (?=assert )/, "");
  return {
    id: joinId(file, test.name),
    file,
    project: test.project,
    phase: test.phase,
    message,
    at,
    origin,
    frames,
    causes,
    diff: problem.diff && tidy(problem.diff),
    output: problem.output && tidy(problem.output),
    attachments: problem.attachments?.map((each) => ({ ...each, path: files.relative(each.path) })),
    causeKey: detached(causeKey(swallowed?.message ?? message, origin)),
  };
}

function maskValues(frame: Frame, mask: SecretMask, files: ProjectFiles): Frame {
  if (!frame.values) return frame;
  const entries = Object.entries(frame.values).map(([name, value]) => [name, mask.value(name, files.tidy(value))]);
  return { ...frame, values: Object.fromEntries(entries) };
}

/** The same origin and kind of error, or the same message once numbers and strings are set aside. */
function causeKey(message: string, origin: Frame | undefined): string {
  const line = firstLine(message.slice(0, 500));
  if (origin) return `${placeOf(origin)} ${/^[\w.]+(?=:|$)/.exec(line)?.[0] ?? ""}`;
  return line
    .replace(/\bb?(?=['"])/g, "")
    .replace(/'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|0x[\da-f]+|-?\d+(?:\.\d+)?/gi, "_");
}

/** Just enough to count, group and rerun a failure. `shared` holds one copy of each text that failures repeat. */
export function abridge(
  { id, file, project, phase, message, at, causeKey }: Failure,
  shared: Map<string, string>,
): Failure {
  const once = (text: string): string => shared.get(text) ?? (shared.set(text, text).get(text) as string);
  const short = once(detached(cut(firstLine(message), 160)));
  return {
    id,
    file,
    project,
    phase,
    message: short,
    at: at && { file, line: at.line },
    causeKey: once(causeKey),
    abridged: true,
  };
}
