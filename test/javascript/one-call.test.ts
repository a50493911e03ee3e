// A reply has what is needed to fix the failure.
import { expect, test } from "vitest";
import { connect, expectMentions, expectOmits, Project, source } from "../support/index.ts";
import { LAYOUTS, projectFor, RUNNER_NAMES, type RunnerName } from "../support/javascript-projects.ts";

test.for(RUNNER_NAMES)("%s gives what a few passing tests printed, when asked", async (runner) => {
  const tests = 'it("talks", () => console.log("net=100"));\nfor (let n = 0; n < 10; n++) it("quiet " + n, () => {});';
  const server = await connect(projectFor(runner, tests));
  const node_ids = [`${LAYOUTS[runner].file}::talks`];
  const asked = await server.call("execute_tests", { node_ids, show_capture: true });
  expect(asked.data.printed, asked.text).toEqual([{ id: node_ids[0], output: "net=100" }]);
  expectMentions(asked, "net=100");
  expectOmits(await server.call("execute_tests", { node_ids }), "net=100");
  expectOmits(await server.call("execute_tests", { show_capture: true }), "net=100");
});

test.for<[RunnerName, string]>([
  ["vitest", "vitest run --sequence.shuffle.tests"],
  ["jest", "jest --randomize"],
])("%s gives the seed of a shuffled run that failed, and last_failed uses it again", async ([runner, script]) => {
  const tests = 'it("a", () => {});\nit("b", () => { throw new Error("no"); });';
  const server = await connect(projectFor(runner, tests, {}, { scripts: { test: script } }));
  const first = await server.call("execute_tests");
  expect(first.data.seed, first.text).toBeTypeOf("number");
  expectMentions(first, `seed=${first.data.seed}`);
  expect((await server.call("execute_tests", { last_failed: true })).data.seed).toBe(first.data.seed);
  expect((await server.call("execute_tests", { keywords: "a" })).data.seed).toBeUndefined();
});

test("a Testing Library error has the query and what is nearest, however far down the page", async () => {
  const project = new Project(
    {
      "package.json": JSON.stringify({ type: "module", devDependencies: { vitest: "*", "@testing-library/dom": "*" } }),
      "vitest.config.js": 'export default { test: { environment: "jsdom" } };',
      "a.test.js": source`
        import { screen, waitFor } from "@testing-library/dom";
        import { beforeEach, expect, it } from "vitest";
        beforeEach(() => {
          const rows = Array.from({ length: 200 }, (_, n) => '<p class="a > b">Row ' + n + "</p>").join("");
          document.body.innerHTML = "<h1>Shop</h1>" + rows +
            '<b id="sum"></b><button data-testid="pay-now">Pay now</button><button>Cancel</button><a href="/">Check out</a>';
          document.getElementById("sum").append("Total: ", "12", " €");
        });
        it("text", () => screen.getByText("Total: 21 €"));
        it("role", () => screen.getByRole("button", { name: "Check out" }));
        it("id", () => screen.getByTestId("pay"));
        it("several", () => screen.getByRole("button"));
        it("waits", () => waitFor(() => expect(1).toBe(2), { timeout: 1 }));
        it("empty", () => { document.body.innerHTML = "<div></div>"; screen.getByText("Shop"); });
      `,
    },
    ["node"],
  );
  const server = await connect(project);
  const reply = await server.call("execute_tests");
  const message = (name: string) => reply.data.failures?.find(({ id }) => id.endsWith(`::${name}`))?.message;
  expect(message("text")).toMatch(/with the text: Total: 21 €\nNearest texts: "Total: 12 €", /);
  expect(message("role")).toContain('Nearest roles: link "Check out", button "Cancel", button "Pay now"');
  expect(message("id")).toMatch(/\nNearest data-testid values: "pay-now"$/);
  expect(message("several")).toMatch(
    /\nMatches: <button data-testid="pay-now"> Pay now <\/button>, <button> Cancel <\/button>$/,
  );
  expect(message("waits")).toMatch(/^AssertionError: expected 1 to be 2[^\n]*$/);
  expect(message("empty")).toMatch(/\nThe page is empty\.$/);
  expectOmits(reply, "<body>", "Ignored nodes");
  expectMentions(await server.call("details", { id: "a.test.js::text" }), "<body>");
});
