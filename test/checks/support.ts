import { readdirSync } from "node:fs";
import { expect } from "vitest";
import { type Project, runCli } from "../support/index.ts";

/** Runs a command, and checks that it left the project's files as they were. */
export async function check(project: Project, ...args: string[]) {
  const state = (folder = "."): string[] =>
    readdirSync(project.path(folder), { withFileTypes: true }).flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      return entry.isDirectory() ? state(path) : entry.isFile() ? `${path} ${project.read(path)}` : path;
    });
  const before = state();
  const result = JSON.parse((await runCli(project, ...args, "--json")).stdout);
  expect(state()).toEqual(before);
  const found = (result.findings ?? []).map((each: Record<string, unknown>) =>
    [each.file, each.line, each.rule].filter(Boolean).join(" "),
  );
  return { ...result, found };
}
