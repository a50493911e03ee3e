/**
 * Writes a line of JSON for each test. Node 20's own JUnit and TAP reporters do not say which file a test is in.
 * @param {AsyncIterable<import("node:test/reporters").TestEvent>} events
 */
export default async function* report(events) {
  /** @type {string[]} */
  const open = [];
  for await (const { type, data } of events) {
    if (type === "test:start") open[data.nesting] = data.name;
    if ((type !== "test:pass" && type !== "test:fail") || data.details.type === "suite") continue;
    const outcome = data.skip || data.todo ? "skipped" : type === "test:pass" ? "passed" : "failed";
    yield `${JSON.stringify({ file: data.file, names: open.slice(0, data.nesting + 1), outcome })}\n`;
  }
}
