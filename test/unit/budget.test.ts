import { parseXml } from "@rgrove/parse-xml";
import fc from "fast-check";
import { expect, test } from "vitest";
import { plain } from "../../src/model/text.ts";
import { junitXml } from "../../src/render/junit.ts";
import { renderListing } from "../../src/render/listing-view.ts";
import { renderPage, splitIntoPages } from "../../src/render/pages.ts";
import { renderRun } from "../../src/render/run-view.ts";
import { anyRun, anyText } from "../support/arbitrary-runs.ts";
import { holdsForAll } from "../support/properties.ts";

function expectToFit({ text, data }: { text: string; data: object }, budget = 8_000): void {
  expect(text.length, "the text").toBeLessThanOrEqual(budget);
  expect(JSON.stringify(data).length, "the JSON").toBeLessThanOrEqual(budget);
  expect(text.isWellFormed() && !text.includes("\u001b"), "the text is plain").toBe(true);
}

const options = fc.record({
  runId: fc.constant("123456"),
  verbosity: fc.integer({ min: -2, max: 2 }),
  showCapture: fc.constantFrom(undefined, true, false),
});

test("any run fits the budget, keeps its status and counts, and accounts for every failure", () => {
  holdsForAll(
    fc.tuple(anyRun, options),
    ([run, chosen]) => {
      const { text, data } = renderRun(run, chosen);
      expectToFit({ text, data }, chosen.verbosity === 2 ? 24_000 : 8_000);
      const { passed, failed, errors, total } = run.counts;
      expect(data).toMatchObject({ status: run.status, passed, failed, errors, total });
      expect(text.startsWith(`${run.status}: `)).toBe(true);

      if (run.status === "passed" || run.status === "no_tests") return;
      const shown = (data.failures ?? []).reduce((sum, { count = 1 }) => sum + count, 0);
      const leftOut = (form = "") => Number(form.match(/Not shown: (\d+)/)?.[1] ?? 0);
      expect([shown + leftOut(text), shown + leftOut(data.next)]).toEqual([failed + errors, failed + errors]);
      if (failed + errors > 0) expect(shown, "failures shown").toBeGreaterThan(0);
    },
    100,
  );
});

test("any listing fits the budget and keeps its total", () => {
  holdsForAll(
    anyRun,
    (run) => {
      const reply = renderListing(run, "123456");
      expectToFit(reply);
      expect(reply.data.total).toBe(run.listed.length);
    },
    60,
  );
});

test("pages fit the budget and together lose nothing", () => {
  holdsForAll(
    fc.array(anyText, { maxLength: 6 }).map((texts) => texts.join("")),
    (text) => {
      const pages = splitIntoPages(text);
      expect(pages.join("")).toBe(plain(text));
      for (const index of pages.keys()) expectToFit(renderPage("123456", text, index + 1));
    },
    200,
  );
});

test("any run gives well-formed JUnit XML with a case for each test", () => {
  holdsForAll(
    anyRun,
    (run) => {
      const xml = junitXml(run);
      const cases = xml.match(/<testcase /g)?.length ?? 0;
      expect(Number(parseXml(xml).root?.attributes.tests)).toBe(cases);
      expect(cases).toBeGreaterThanOrEqual(run.tests.length);
    },
    12,
  );
});
