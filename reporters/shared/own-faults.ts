// An error that a reporter throws inside a runner would be blamed on whichever test was running.
import type { RunEvent } from "../../src/model/events.ts";

type Method = (...args: unknown[]) => unknown;

/** A test that recurses without end may run out of stack in any code, a reporter's included. */
const isStackOverflow = (error: unknown): boolean => /call stack size/.test(String(error));

/** Makes every method of `reporter` report an error as Assay's own fault, in place of throwing it into the runner. */
export function containFaults(reporter: object, send: (event: RunEvent) => void): void {
  const methods = reporter as Record<string, Method>;
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(reporter)))) {
    if (name !== "constructor" && typeof value === "function") methods[name] = contained(value.bind(reporter), send);
  }
}

function contained<Args extends unknown[], Result>(
  work: (...args: Args) => Result,
  send: (event: RunEvent) => void,
): (...args: Args) => Result | undefined {
  return (...args) => {
    try {
      return work(...args);
    } catch (error) {
      if (isStackOverflow(error)) throw error;
      send({
        type: "fault",
        message: String(Object(error).stack ?? error)
          .split("\n", 3)
          .join("\n"),
      });
      return undefined;
    }
  };
}
