import type { Fact } from "../model/diagnosis.ts";
import { indent, plain, plural } from "../model/text.ts";
import { compact, type Rendered } from "./budget.ts";

export function renderFacts(all: readonly Fact[]): Rendered<{ status: "ok" | "failed"; facts: Fact[] }> {
  const facts = [...new Map(all.map((fact) => [fact.problem ?? JSON.stringify(fact), compact(fact)])).values()];
  const problems = facts.filter(({ problem }) => problem).length;
  const status = problems > 0 ? "failed" : "ok";
  const width = Math.max(...facts.map(({ name }) => name.length));
  const line = ({ name, found, reason, note, problem }: Fact): string =>
    [
      [name.padEnd(width), found, reason && `(${reason})`].filter(Boolean).join(" ").trimEnd(),
      note && indent(`note: ${note}`),
      problem && indent(`problem: ${problem}`),
    ]
      .filter(Boolean)
      .join("\n");
  const sections = [...new Set(facts.map(({ path }) => path))].map((path) => {
    const lines = facts
      .filter((fact) => fact.path === path)
      .map(line)
      .join("\n");
    return path ? `package ${path}\n${indent(lines)}` : lines;
  });
  const heading = `${status}: ${problems > 0 ? plural(problems, "problem") : "nothing is missing"}`;
  return { data: { status, facts }, text: plain([heading, ...sections].join("\n")) };
}
