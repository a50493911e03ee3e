import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { findNewerPython } from "../../../scripts/newer-python.mjs";
import { nodeModules, programIn, pythonEnvironment, systemPython, toolchain } from "../../../scripts/toolchains.mjs";
import type { FieldProject } from "./field-project.ts";

/** Nothing published later is installed, which pins indirect dependencies with no lock file. */
const PUBLISHED_BEFORE = "2026-04-15T00:00:00Z";

export const NO_TELEMETRY = {
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  SCARF_ANALYTICS: "false",
  YARN_ENABLE_TELEMETRY: "0",
  npm_config_update_notifier: "false",
};

const UV = ["uv==0.13.15"];
const PACKAGE_MANAGERS = ["pnpm@10.33.0", "@yarnpkg/cli-dist@4.13.0"];

/** `PATH` with pnpm, Yarn and uv first. */
export function pathWithTools(path = ""): string {
  const managers = join(nodeModules("field-managers", PACKAGE_MANAGERS), ".bin");
  return [managers, uvFolder(), path].join(delimiter);
}

const uvEnvironment = () => pythonEnvironment("field-uv", UV);
const uvFolder = () => dirname(programIn(uvEnvironment(), "uv"));

/** The folder of the installed project. Tests only ever run in copies of it. */
export function installed({ name, install }: FieldProject): string {
  const home = toolchain(`field-${name}`, [PUBLISHED_BEFORE, process.env.PYTHON, install], (folder) => {
    const cwd = join(folder, "project");
    const env = installEnvironment();
    mkdirSync(cwd);
    for (const step of install) {
      if (typeof step === "string") {
        const { status, stdout, stderr } = spawnSync("bash", ["-ec", step], { cwd, env, encoding: "utf8" });
        if (status !== 0) throw new Error(`${step}: exit ${status}\n${stdout}${stderr}`);
        continue;
      }
      for (const [file, text] of Object.entries(step)) {
        mkdirSync(dirname(join(cwd, file)), { recursive: true });
        writeFileSync(join(cwd, file), text);
      }
    }
  });
  return join(home, "project");
}

function installEnvironment(): NodeJS.ProcessEnv {
  // `npm run` and Vitest set these for this repository, not for the project.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_.*|NODE_ENV|CI|VIRTUAL_ENV)$/.test(name));
  // pnpm and Yarn take an age in minutes, not a date.
  const age = String(Math.floor((Date.now() - Date.parse(PUBLISHED_BEFORE)) / 60_000));
  return {
    ...Object.fromEntries(inherited),
    ...NO_TELEMETRY,
    PATH: pathWithTools(process.env.PATH),
    npm_config_before: PUBLISHED_BEFORE,
    npm_config_minimum_release_age: age,
    npm_config_yes: "true",
    npm_config_audit: "false",
    npm_config_fund: "false",
    YARN_NPM_MINIMAL_AGE_GATE: age,
    UV_EXCLUDE_NEWER: PUBLISHED_BEFORE,
    UV_PYTHON: process.env.PYTHON ?? findNewerPython() ?? systemPython(),
    UV_PYTHON_DOWNLOADS: "never",
    UV_COMPILE_BYTECODE: "1",
  };
}
