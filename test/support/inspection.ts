import type { StopView } from "../../src/render/stops-view.ts";
import { runCli } from "./cli.ts";
import type { Project } from "./project.ts";

export interface Inspected {
  status: string;
  message?: string;
  stops: StopView[];
  calls: string[];
}

/** All that was seen, with nothing cut. */
export async function inspected(project: Project, id: string, at: string[] = [], expressions: string[] = []) {
  const flags = [...at.flatMap((each) => ["--at", each]), ...expressions.flatMap((each) => ["-e", each])];
  return JSON.parse((await runCli(project, "inspect", id, "--json", ...flags)).stdout) as Inspected;
}

/** A variable's or an expression's value at each hit. */
export const valuesOf = (stop: StopView | undefined, name: string) =>
  stop?.values?.map(({ variables, expressions }) => expressions?.[name] ?? variables?.[name]);

/** Without the places of the functions. */
export const treeOf = ({ calls }: Inspected) => calls.map((line) => line.replace(/ \[[^\]]*:\d+( changed)?\]$/, ""));
