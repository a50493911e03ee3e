import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect, expectMentions, Project, type Reply, type Server, source } from "../support/index.ts";
import { BASKET } from "../support/samples.ts";

/** Every page of a view, following its own count of pages. */
async function allPages(server: Server, args: Record<string, unknown>): Promise<Reply[]> {
  const first = await server.call("details", args);
  const pages = [first];
  for (let page = 2; page <= Number(first.data.pages ?? 1); page++) {
    pages.push(await server.call("details", { ...args, page }));
  }
  return pages;
}

/** Both forms of the pages hold `count` different matches of `pattern`. */
function expectAcross(pages: Reply[], pattern: RegExp, count: number): void {
  for (const form of ["text", "json"] as const) {
    expect(new Set(pages.flatMap(({ forms }) => forms[form].match(pattern) ?? [])).size, form).toBe(count);
  }
}

const MANY = {
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "shelf.py": "def fetch(name):\n    return {}[name]\n",
  "test_shelf.py": source`
    import pytest
    from shelf import fetch

    @pytest.mark.parametrize("name", ["a-rather-long-name-%03d" % n for n in range(300)])
    def test_fetch(name):
        fetch(name)
  `,
};

test("a group's members come in pages", async () => {
  const server = await connect(new Project(MANY));
  const { data } = await server.call("execute_tests");
  expect(data.failures).toMatchObject([{ count: 300, origin: "shelf.py:2" }]);
  const pages = await allPages(server, { id: data.failures?.[0]?.id });
  expect(pages.length).toBeGreaterThan(1);
  expectAcross(pages, /a-rather-long-name-\d{3}\]/g, 300);

  const beyond = await server.call("details", { id: data.failures?.[0]?.id, page: pages.length + 1 });
  expect(beyond.data.status).toBe("error");
});

test("a long listing is a count per file, and its ids come in pages", async () => {
  const server = await connect(new Project(MANY));
  const listing = await server.call("discover_tests");
  expect(listing.data).toMatchObject({ status: "ok", total: 300 });
  expectMentions(listing, "test_shelf.py", "details");
  expect(listing.text.length).toBeLessThan(500);
  expectAcross(await allPages(server, { run: listing.data.run }), /a-rather-long-name-\d{3}\]/g, 300);
});

test("a failure comes with its whole traceback and output", async () => {
  const steps = Array.from({ length: 15 }, (_, n) => `def step_${n}():\n    step_${n + 1}()\n`).join("");
  const project = new Project({
    "test_deep.py": `${steps}${source`
      def step_15():
          raise ValueError("at the bottom")

      def test_deep():
          for n in range(400):
              print("printed line %03d of a talkative test" % n)
          step_0()
    `}`,
  });
  const server = await connect(project);
  await server.call("execute_tests");
  const pages = await allPages(server, { id: "test_deep.py::test_deep" });
  expectAcross(pages, /step_\d+/g, 16);
  expectAcross(pages, /printed line \d{3}/g, 400);
});

test("the slowest tests and the warnings are kept", async () => {
  const project = new Project({
    "test_mixed.py": source`
      import time, warnings

      def test_brisk():
          warnings.warn("the till is going away", DeprecationWarning)

      def test_sluggish():
          time.sleep(1)
    `,
  });
  const server = await connect(project);
  await server.call("execute_tests");
  const slowest = await server.call("details", { view: "slowest" });
  for (const form of Object.values(slowest.forms))
    expect(form.match(/test_(brisk|sluggish)/)?.[0]).toBe("test_sluggish");
  const warnings = await server.call("details", { view: "warnings" });
  expectMentions(warnings, "DeprecationWarning", "the till is going away", "test_mixed.py:4");
});

test("no run, an unknown run and an unknown test are errors that say so", async () => {
  const server = await connect(new Project(BASKET));
  expect((await server.call("details")).data.status).toBe("error");
  await server.call("execute_tests");
  for (const args of [{ run: "absent" }, { id: "absent" }]) {
    const reply = await server.call("details", args);
    expect(reply.data.status).toBe("error");
    expectMentions(reply, "absent");
  }
});

test("a stored run is bounded in size", async () => {
  const project = new Project({
    "test_loud.py": source`
      import pytest

      @pytest.mark.parametrize("n", range(60))
      def test_loud(n):
          print(("x" * 99 + "\n") * 10_000)
          assert not n + 1
    `,
  });
  const server = await connect(project);
  expect((await server.call("execute_tests")).data).toMatchObject({ status: "failed", failed: 60 });
  const files = readdirSync(project.cache, { recursive: true, encoding: "utf8" });
  const bytes = files.reduce((sum, file) => sum + statSync(join(project.cache, file)).size, 0);
  expect(bytes).toBeLessThan(30_000_000);
});
