import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { repository } from "../scripts/dependencies.mjs";
import { connect, Project, runCli, startCli } from "./support/index.ts";
import { committed } from "./support/repository.ts";

const read = (page: string) => readFileSync(join(repository, page), "utf8");
const PAGES = [
  "README.md",
  ...readdirSync(join(repository, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
const found = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, each = ""]) => each);

const section = (page: string, heading: string) =>
  read(page)
    .split(/^## /m)
    .find((each) => each.startsWith(heading)) ?? "";
const REFERENCE: Record<string, string> = {
  discover_tests: section("docs/tools.md", "discover_tests"),
  execute_tests: section("docs/tools.md", "execute_tests"),
  details: section("docs/tools.md", "details"),
  coverage: read("docs/coverage.md"),
  verify: read("docs/verify.md"),
  inspect: read("docs/inspect.md"),
  mutate: read("docs/mutate.md"),
};

test("the reference has every argument of every tool, and no other", async () => {
  const { tools } = await connect(new Project({}, []));
  for (const { name, inputSchema } of tools) {
    const reference = REFERENCE[name] ?? read("docs/checks.md");
    const real = Object.keys(inputSchema.properties ?? {});
    expect(found(reference, /`(\w+)[`:]/g), name).toEqual(expect.arrayContaining(real));
    const firstCells = found(/^\| Argument .*?\n\n/ms.exec(reference)?.[0] ?? "", /^\|(.*?)\|/gm).join();
    const elsewhere = /^ruff/.test(name) ? ["level"] : name === "coverage" ? ["html", "lcov"] : [];
    expect([...real, ...elsewhere], name).toEqual(expect.arrayContaining(found(firstCells, /`(\w+)`/g)));
  }
});

test("every command in the manual exists, with the flags that it is shown with", async () => {
  const project = new Project({}, []);
  const uses = PAGES.flatMap((page) => found(read(page), /(?:^|`|\$ )assay ((?!assert)[a-z]+\b[^`#\n]*)/gm));
  const help = (await runCli(project, "--help")).stdout;
  for (const command of new Set(uses.map((use) => use.split(" ")[0] ?? ""))) {
    expect(help).toMatch(new RegExp(`^  ${command}\\b`, "m"));
    const own = uses.filter((use) => use.startsWith(command)).join(" ");
    const usage = (await runCli(project, command, ...(command === "skill" ? ["install"] : []), "--help")).stdout;
    for (const flag of found(own.replace(/ -- .*/, ""), / (--[a-z-]+)/g)) expect(usage, command).toContain(flag);
  }
});

test("the README's example is what the commands print", async () => {
  const project = new Project();
  cpSync(join(repository, "examples/cafe"), project.root, { recursive: true });
  const steady = (text: string) => text.replace(/[\d.]+s\b|run \d+/g, "…");
  const shown = (command: string) => steady(read("README.md").split(`$ ${command}\n`)[1]?.split("```")[0] ?? "missing");
  expect(steady((await runCli(project, "test")).stdout)).toBe(shown("assay test"));
  const native = project.run("bash", "-c", ".venv/bin/python -m pytest -q --tb=short || true");
  for (const part of shown("pytest -q --tb=short").split("[…]\n")) expect(steady(native)).toContain(part);
});

test("the README's hook example is what the agent is told", async () => {
  const project = new Project();
  cpSync(join(repository, "examples/cafe"), project.root, { recursive: true });
  const replaced = (file: string, from: string, to: string) => ({ [file]: project.read(file).replace(from, to) });
  committed(project).write({
    ...replaced("src/cafe/till.py", '"oat milk": 40', '"oat milk": 45'),
    ...replaced("tests/test_till.py", "== 470", "> 0"),
  });
  const hook = startCli(project, "hook", "stop");
  hook.stdin.end(JSON.stringify({ session_id: "s1", cwd: project.root }));
  expect(read("README.md")).toContain(`\n${JSON.parse(await text(hook.stdout)).reason}\n`);
});

test("the example of mutate is what the command prints", async () => {
  const project = new Project();
  cpSync(join(repository, "examples/cafe"), project.root, { recursive: true });
  project.write({ "tests/test_till.py": "" });
  committed(project).write({
    "src/cafe/discount.py": "def discount(drinks):\n    if drinks >= 5:\n        return 10 * drinks\n    return 0\n",
    "tests/test_discount.py":
      "from cafe.discount import discount\ndef test_few(): assert discount(2) == 0\ndef test_many(): assert discount(9) == 90\n",
  });
  const steady = (text: string) => text.replace(/[\d.]+s\b/, "…");
  const shown = read("docs/mutate.md").split("$ assay mutate\n")[1]?.split("```")[0] ?? "missing";
  expect(steady((await runCli(project, "mutate")).stdout)).toBe(steady(shown));
});

test("the README's figures are the benchmark's", () => {
  const rows = found(section("README.md", "Figures"), /^\|[^|]+\|(.*\d.*)$/gm);
  expect(rows.length).toBeGreaterThan(0);
  for (const figure of found(rows.join(" "), /(\d+(?:[.,]\d+)*(?: s\b)?)/g))
    expect(read("docs/benchmarks.md")).toContain(`| ${figure} `);
});

test("every link leads to a page and a heading", () => {
  for (const page of PAGES) {
    for (const link of found(read(page).replace(/`.*?`/g, ""), /\]\(([^):]+)\)/g)) {
      const [file, anchor] = link.split("#");
      const target = file ? join(dirname(page), file) : page;
      expect(existsSync(join(repository, target)), `${page}: ${link}`).toBe(true);
      const anchors = () =>
        found(read(target), /^#+ (.*)/gm).map((each) =>
          each
            .toLowerCase()
            .replace(/[^\w -]/g, "")
            .replaceAll(" ", "-"),
        );
      if (anchor) expect(anchors(), `${page}: ${link}`).toContain(anchor);
    }
  }
});
