import picomatch from "picomatch";
import type { ProvisionalEvent, ResultEvent, RunEvent } from "../../../protocol/events.ts";
import type { Job } from "../job.ts";
import type { Decoder } from "../runner.ts";

/** Terminal text without the stack frames of packages, of Node and of Assay, which crowd out the error above them. */
export const withoutLibraryFrames = (output: string): string =>
  output.replace(/^\s+at .*(?:node_modules|node:|dist[\\/]reporters).*\n?/gm, "");

/** The private events of one runner's reporter. */
export interface Protocol<Event> extends Pick<Decoder<Event>, "decode" | "flush"> {
  diagnose?(): string | undefined;
}

export const SHARED_EVENTS: Protocol<RunEvent> = { decode: (event) => [event], flush: () => [] };

export function nodeDecoder<Event>({ options: { pattern } }: Job, protocol: Protocol<Event>): Decoder<Event> {
  // `pattern` narrows a listing to some of the files that the runner's config takes for tests.
  const matches = pattern && picomatch(`**/${pattern}`, { dot: true, windows: process.platform === "win32" });
  const isKept = (event: RunEvent): boolean =>
    !matches || (event.type !== "listed" && event.type !== "result") || matches(event.file);
  return {
    decode: (event) => [...protocol.decode(event)].filter(isKept),
    flush: () => [...protocol.flush()].filter(isKept),
    readExit: (code, output) => ({
      // These runners have no code for an empty selection or a bad config; their events tell.
      meaning: code === 0 ? "success" : "failure",
      output: withoutLibraryFrames(output),
      diagnosis: protocol.diagnose?.(),
    }),
  };
}

/** Holds a reporter's first result for a test, for a run that ends before it is confirmed. Keys must be unique. */
export function provisionalResults(): Protocol<ProvisionalEvent> {
  const held = new Map<string | undefined, ResultEvent>();
  const confirmed = new Set<string | undefined>();
  return {
    decode(event) {
      if (event.type === "provisional") {
        if (confirmed.has(event.result.key)) return [];
        held.set(event.result.key, event.result);
        return [{ ...event.result, type: "finish" }];
      }
      if (event.type === "result") {
        held.delete(event.key);
        confirmed.add(event.key);
      }
      return [event];
    },
    flush: () => held.values(),
  };
}
