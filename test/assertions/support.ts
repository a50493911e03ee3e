import { join } from "node:path";
import { type Files, Project, runCli } from "../support/index.ts";

export const SHOP = join(import.meta.dirname, "shop-server.mjs");
export const shop = (mode = "stdio", more = "") =>
  `server: {command: node, args: [${JSON.stringify(SHOP)}, ${mode}]${more}}\n`;
export const echo = (say: string, wanted = say) =>
  `assert: {tool: echo, args: {say: ${say}}, expect: {equals: ${wanted}}}\n`;

/** A project with these files in `evals`. */
export const suiteOf = (files: Files, linked: ConstructorParameters<typeof Project>[1] = []) =>
  new Project(Object.fromEntries(Object.entries(files).map(([name, text]) => [join("evals", name), text])), linked);

export const assay = (project: Project, command: string, ...flags: string[]) =>
  runCli(project, "assert", command, ...(/^(generate|init)$/.test(command) ? [] : ["--suite", "evals"]), ...flags);

/** Each result as "STATUS detail", by name. */
export async function outcomes(project: Project, ...flags: string[]): Promise<Record<string, string>> {
  const { stdout, stderr } = await assay(project, "run", "--json", ...flags);
  if (!stdout) throw new Error(stderr);
  const results: { name: string; status: string; detail?: string }[] = JSON.parse(stdout);
  return Object.fromEntries(results.map(({ name, status, detail }) => [name, detail ? `${status} ${detail}` : status]));
}
