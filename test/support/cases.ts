// Makes tests of the `.case` files under cases/.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, inject, test } from "vitest";
import { appliesTo, type Expectation, holds, readCase } from "./case-file.ts";
import { connect, expectMentions, expectOmits, Project, type Reply } from "./index.ts";
import { type ToolchainName, toolchains } from "./toolchains.ts";

/** The cases' time limits suit an idle machine. */
const TIME_SLACK = 2;

const folder = join(import.meta.dirname, "../cases");
const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".case"));

/** One for each runner and each tool. `npm test` runs these, and `npm run test:e2e` the others. */
const QUICK =
  /(basic(-outcomes)?|\bpy-coverage|js-vitest-coverage|lint-ty-levels|py-changed-only-one-function|py-last-failed-and-details|js-last-failed|js-pare-run|py-hang-in-test|py-django-manage|py-unittest-without-pytest)\.case$/;

export function declareCases(which: "quick" | "others"): void {
  for (const name of names.sort()) if (QUICK.test(name) === (which === "quick")) declareCase(name);
}

function declareCase(name: string): void {
  const { setup, serverArgs, steps, files, ...range } = readCase(join(folder, name));
  const linked = Object.entries(toolchains).filter(([, { cases }]) => cases.test(basename(name)));

  test.runIf(appliesTo(inject("versions"), range))(name, async () => {
    const project = new Project(
      files,
      linked.map(([key]) => key as ToolchainName),
    );
    const shell = (command?: string) => command && project.run("bash", "-c", command);
    shell(setup);
    const server = await connect(project, { args: serverArgs });
    for (const [index, step] of steps.entries()) {
      shell(step.before);
      if (!appliesTo(inject("versions"), step)) continue;
      const started = performance.now();
      const reply = await server.call(step.tool, step.arguments);
      try {
        check(reply, (performance.now() - started) / 1000, step.expect ?? {});
        shell(step.expect?.after);
      } catch (cause) {
        throw new Error(`Step ${index + 1} (${step.tool}) replied:\n${reply.text}`, { cause });
      }
    }
  });
}

function check(reply: Reply, seconds: number, wanted: Expectation): void {
  const { isError, result = {}, mentions = [], omits = [], maxChars = Infinity, withinSeconds = Infinity } = wanted;
  if (isError !== undefined) expect(reply.isError, "isError").toBe(isError);
  for (const [key, want] of Object.entries(result)) {
    const got = reply.data[key];
    expect(holds(got, want), `${key}: wanted ${JSON.stringify(want)}, got ${JSON.stringify(got)}`).toBe(true);
  }
  expectMentions(reply, ...mentions);
  expectOmits(reply, ...omits);
  expect(Math.max(reply.text.length, JSON.stringify(reply.data).length), "characters").toBeLessThanOrEqual(maxChars);
  expect(seconds, "seconds").toBeLessThanOrEqual(withinSeconds * TIME_SLACK);
}
