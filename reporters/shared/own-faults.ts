// An error that a reporter throws inside a runner would be blamed on whichever test was running.
import type { RunEvent } from "../../protocol/events.ts";

type Method = (...args: unknown[]) => unknown;

/** A test that recurses without end may run out of stack in any code, a reporter's included. */
const isStackOverflow = (error: unknown): boolean => /call stack size/.test(String(error));

/** Makes every method of `reporter` report an error as Assay's own fault, in place of throwing it into the runner. */
export function containFaults(reporter: object, send: (event: RunEvent) => void): void {
  let depth = 0;
  const contained =
    (method: Method): Method =>
    (...args) => {
      depth++;
      try {
        return method.apply(reporter, args);
      } catch (error) {
        // A method that another one called must not seem to have returned.
        if (depth > 1 || isStackOverflow(error)) throw error;
        const stack = String(Object(error).stack ?? error);
        return send({ type: "fault", message: stack.split("\n", 3).join("\n") });
      } finally {
        depth--;
      }
    };
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(reporter)))) {
    if (name !== "constructor" && typeof value === "function") Reflect.set(reporter, name, contained(value));
  }
}
