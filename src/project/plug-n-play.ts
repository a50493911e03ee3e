// Yarn Plug'n'Play, which keeps packages in archives and has no node_modules.

import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Env } from "../system/environment.ts";
import { attempt, isFile, readText, statOf, upwards } from "../system/files.ts";
import { runToEnd } from "../system/run-to-end.ts";
import { yamlKeys } from "./yaml.ts";

/** The file with which Node finds the packages of `folder`. */
export const pnpFileOf = (folder: string): string | undefined =>
  upwards(folder)
    .map((each) => join(each, ".pnp.cjs"))
    .find(isFile);

/** What `yarn run` adds to NODE_OPTIONS. */
export function pnpOptions(pnpFile: string): string {
  const loader = join(dirname(pnpFile), ".pnp.loader.mjs");
  const forModules = isFile(loader) ? ` --experimental-loader ${pathToFileURL(loader).href}` : "";
  return `--require ${JSON.stringify(pnpFile)}${forModules}`;
}

/** The project's own Yarn, if it keeps one, or else the one on PATH. */
export function yarnOf(pnpFile: string, node: string): string[] {
  const folder = dirname(pnpFile);
  const own = yamlKeys(readText(join(folder, ".yarnrc.yml")) ?? "").yarnPath;
  return typeof own === "string" ? [node, resolve(folder, own)] : ["yarn"];
}

const LOOK_UP = `
const [request, from, kind] = process.argv.slice(1);
const pnp = require("module").findPnpApi(from);
const path = kind === "package" ? pnp.resolveToUnqualified(request, from) : pnp.resolveRequest(request, from);
const manifest = kind === "package" ? require(require("path").join(path, "package.json")) : undefined;
console.log(JSON.stringify({ path, manifest }));`;

interface Found {
  path: string;
  manifest?: unknown;
}

type Question = [kind: "package" | "module", request: string, from: string];

const answers = new Map<string, Found | undefined>();

/** A package's folder and manifest, or a module's file. Another process looks, since `.pnp.cjs` is the project's code. */
export function lookUp(pnpFile: string, [kind, request, from]: Question, env: Env): Found | undefined {
  const args = ["--require", pnpFile, "--eval", LOOK_UP, "--", request, join(from, "package.json"), kind];
  const key = JSON.stringify([args, statOf(pnpFile)?.ctimeMs]);
  if (!answers.get(key))
    answers.set(
      key,
      attempt(() => JSON.parse(runToEnd({ program: process.execPath, args, env }).stdout)),
    );
  return answers.get(key);
}
