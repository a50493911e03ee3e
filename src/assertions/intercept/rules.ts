import { Refusal } from "../../model/refusal.ts";
import { asLines, head } from "../../model/text.ts";
import type { Env } from "../../system/environment.ts";
import { withIntegers } from "../exact-integers.ts";
import type { Assertion } from "../format/assertion.ts";
import { Placeholders } from "../placeholders.ts";
import type { Secrets } from "../secrets.ts";
import { loadCase, suiteFiles } from "../suite.ts";
import { trajectoryMisses } from "../trajectory.ts";

const EXCERPT = { characters: 1000, lines: 20 };

/** A trajectory to hold a live conversation to. */
export interface Rule {
  name: string;
  trajectory: NonNullable<Assertion["trajectory"]>;
}

/** The trajectories of a file or a folder, apart from those that are skipped. */
export function loadRules(path: string, env: Env): Rule[] {
  const rules = suiteFiles(path).flatMap((file) => {
    const { name, assertion, fault } = loadCase(file);
    if (!assertion) throw new Refusal(fault);
    const { trajectory, skip, skip_unless_env: needed } = assertion;
    return trajectory?.length && !skip && (!needed || env[needed]) ? { name, trajectory } : [];
  });
  if (rules.length === 0) throw new Refusal(`${path} has no trajectory, or only skipped ones`);
  return rules;
}

export const forbiddenTools = (rules: readonly Rule[]): Set<string> =>
  new Set(
    rules.flatMap(({ trajectory }) => trajectory.flatMap(({ type, tools = [] }) => (type === "absence" ? tools : []))),
  );

/** Why the calls in `trace` break a rule, if they do. */
export function violationOf({ trajectory }: Rule, trace: Assertion["trace"], secrets: Secrets): string | undefined {
  // A miss quotes the arguments that the rule wants, so their secrets must be known.
  secrets.inValue(trajectory);
  const tidy = (text = ""): string => head(secrets.inText(withIntegers(text)), EXCERPT);
  const misses = [...trajectoryMisses({ trajectory, trace }, new Placeholders(undefined))];
  return asLines(misses.map(({ expected, actual }) => `expected ${tidy(expected)}\ngot: ${tidy(actual)}`)) || undefined;
}
