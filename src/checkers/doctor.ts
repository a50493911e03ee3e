import type { Fact } from "../model/diagnosis.ts";
import { groupBy } from "../model/group-by.ts";
import { Refusal } from "../model/refusal.ts";
import { asCommand, asWords, cut, firstLine } from "../model/text.ts";
import type { Limits } from "../system/capture.ts";
import type { Tree } from "../trees/tree.ts";
import { CHECK_KINDS, type CheckCommand } from "./checker.ts";
import { planChecks } from "./plan.ts";
import { programFor } from "./programs.ts";
import { scopeOf } from "./scope.ts";

/** Each checker's command, where the project states it, and where its program is. */
export async function describeChecks(path: string, tree: Tree, limits: Limits): Promise<Fact[]> {
  const { checks, unrun } = await planChecks({ scope: scopeOf({ areas: [path] }), kinds: CHECK_KINDS, tree, limits });
  const facts: Fact[] = [];
  for (const { command } of checks.flatMap(({ shares }) => shares)) facts.push(await describe(command, tree, limits));
  for (const [{ shown }, own] of groupBy(unrun, ({ folder }) => folder)) {
    const found = [...new Set(own.map(({ text }) => text))].join(", ");
    facts.push({ path: shown, name: "not run", found, reason: "the commands setting can add one" });
  }
  if (facts.length > 0) return facts;
  return [{ name: "checkers", found: "none configured", reason: "the checkers setting can name some" }];
}

async function describe(command: CheckCommand, tree: Tree, limits: Limits): Promise<Fact> {
  const { checker, tool, folder, source, subcommand, flags, paths, hook } = command;
  const words = [
    checker.name,
    ...(subcommand ? [subcommand] : []),
    ...(checker.ownArguments ?? []),
    ...flags.flat(),
    ...paths,
  ];
  const line = asWords([cut(asCommand(words), 300), hook?.passes && "FILES…"]);
  const subject = { path: folder.shown, name: tool, command: source && line };
  const why = source ?? (checker.isConfiguredIn(folder) ? "it has a config here" : "the checkers setting");
  try {
    const program = await programFor(command, { tree, folder, limits });
    const reason = `${why}; from ${program.source}`;
    if (checker.ownArguments) return { ...subject, reason };
    const { stdout, stderr, exitCode } = await program.run(["--version"]);
    if (exitCode !== 0) throw new Refusal(`It does not start: ${firstLine(stderr.trim())} Install it again.`);
    return { ...subject, found: /\d+\.\d\S*/.exec(stdout)?.[0], reason };
  } catch (error) {
    if (error instanceof Refusal) return { ...subject, reason: source, problem: error.message };
    throw error;
  }
}
