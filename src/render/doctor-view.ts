import type { Fact } from "../model/diagnosis.ts";
import { groupBy } from "../model/group-by.ts";
import { asLines, asWords, indent, plain, plural } from "../model/text.ts";
import { compact, type Rendered } from "./budget.ts";

export function renderFacts(all: readonly Fact[]): Rendered<{ status: "ok" | "failed"; facts: Fact[] }> {
  const facts = [...new Map(all.map((fact) => [fact.problem ?? JSON.stringify(fact), compact(fact)])).values()];
  const problems = facts.filter(({ problem }) => problem).length;
  const status = problems > 0 ? "failed" : "ok";
  const width = Math.max(...facts.map(({ name }) => name.length));
  const line = ({ name, found, reason, command, note, problem }: Fact): string =>
    asLines([
      asWords([name.padEnd(width), found, reason && `(${reason})`]).trimEnd(),
      command && indent(`runs: ${command}`),
      note && indent(`note: ${note}`),
      problem && indent(`problem: ${problem}`),
    ]);
  const sections = [...groupBy(facts, ({ path }) => path)].map(([path, own]) => {
    const lines = own.map(line).join("\n");
    return path ? `package ${path}\n${indent(lines)}` : lines;
  });
  const heading = `${status}: ${problems > 0 ? plural(problems, "problem") : "nothing is missing"}`;
  return { data: { status, facts }, text: plain([heading, ...sections].join("\n")) };
}
