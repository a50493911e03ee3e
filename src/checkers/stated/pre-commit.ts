// The checks in .pre-commit-config.yaml.

import { extname, relative, sep } from "node:path";
import type { Folder } from "../../project/folder.ts";
import { commandsIn } from "../../project/scripts/task-lines.ts";
import { yamlKeys } from "../../project/yaml.ts";
import { attempt, isInside, readText, statOf } from "../../system/files.ts";
import type { Line } from "./line.ts";

export const PRE_COMMIT_CONFIG = ".pre-commit-config.yaml";

interface HookConfig {
  id?: string;
  entry?: string;
  args?: unknown[];
  files?: string;
  exclude?: string;
  types?: string[];
  types_or?: string[];
  exclude_types?: string[];
  stages?: string[];
  pass_filenames?: boolean;
  additional_dependencies?: string[];
}

const PYTHON = ["python", "pyi"];
const NOTEBOOKS = [...PYTHON, "jupyter"];
const biome = (command: string): HookConfig => ({
  entry: `biome ${command} --files-ignore-unknown=true --no-errors-on-unmatched`,
  files: String.raw`\.([cm]?[jt]sx?|jsonc?|css|svelte|vue|astro|graphql|gql)$`,
});

/** What each hook's own repository says of it. The project's config overrides this key by key. */
const PUBLISHED: Record<string, HookConfig | undefined> = {
  ruff: { entry: "ruff check --force-exclude", types_or: NOTEBOOKS },
  "ruff-check": { entry: "ruff check --force-exclude", types_or: NOTEBOOKS },
  "ruff-format": { entry: "ruff format --force-exclude", types_or: NOTEBOOKS },
  black: { entry: "black", types_or: PYTHON },
  "black-jupyter": { entry: "black", types_or: NOTEBOOKS },
  isort: { entry: "isort", args: ["--filter-files"], types_or: ["cython", ...PYTHON] },
  flake8: { entry: "flake8", types: ["python"] },
  mypy: { entry: "mypy", args: ["--ignore-missing-imports", "--scripts-are-modules"], types_or: PYTHON },
  pyright: { entry: "pyright", types_or: PYTHON },
  basedpyright: { entry: "basedpyright", pass_filenames: false },
  ty: { entry: "ty check", pass_filenames: false },
  eslint: { entry: "eslint", types: ["javascript"] },
  oxlint: { entry: "oxlint", types_or: ["javascript", "jsx", "ts", "tsx"] },
  prettier: { entry: "prettier --ignore-unknown" },
  ...Object.fromEntries(["check", "ci", "lint", "format"].map((command) => [`biome-${command}`, biome(command)])),
};

/** The file types whose name is not their one extension. */
const EXTENSIONS: Record<string, RegExp | undefined> = {
  ...{ file: /^/, text: /^/, python: /^pyw?$/, jupyter: /^ipynb$/, cython: /^(pyx|pxd|pxi)$/, markdown: /^md$/ },
  ...{ javascript: /^[cm]?js$/, ts: /^[cm]?ts$/, yaml: /^ya?ml$/, "non-executable": /^/ },
};

const CHECKING_STAGE = /^((pre-)?(commit|push)|manual)$/;

const listOf = <Item>(value: Item[] | undefined): Item[] => (Array.isArray(value) ? value : []);

export function hookLines(folder: Folder): Line[] {
  const config: HookConfig & { repos?: unknown[]; default_stages?: string[] } = yamlKeys(
    folder.text(PRE_COMMIT_CONFIG),
  );
  if (folder.text(PRE_COMMIT_CONFIG).trim() && !Array.isArray(config.repos))
    return [
      { words: [], folder, source: PRE_COMMIT_CONFIG, rank: "hook", label: `${PRE_COMMIT_CONFIG} (it cannot be read)` },
    ];
  // These tidy files of any kind, so a reply with room for a few names gives the others.
  const isGeneral = (each: unknown): number => Number(/\/(pre-commit|pygrep)-hooks/.test(Object(each).repo));
  return listOf(config.repos)
    .toSorted((a, b) => isGeneral(a) - isGeneral(b))
    .flatMap((each) => {
      const { repo, rev = "1", hooks } = Object(each);
      return listOf<HookConfig>(repo === "meta" ? [] : hooks).flatMap((own) => {
        const id = String(own?.id);
        const hook = { ...(repo === "local" ? {} : PUBLISHED[id]), ...own };
        const stages = listOf(hook.stages ?? config.default_stages);
        if (stages.length > 0 && !stages.some((stage) => CHECKING_STAGE.test(stage))) return [];
        // pre-commit splits an entry as a shell would, and then runs it without one.
        const [entry] = commandsIn(String(hook.entry ?? id).replace(/\s+/g, " "), folder);
        const passes = attempt(() => fileFilter([config, hook], folder));
        const dependencies = listOf(hook.additional_dependencies).map(String);
        return {
          ...{ folder, label: id, source: PRE_COMMIT_CONFIG, env: entry?.env, isComputed: !passes },
          rank: stages.join() === "manual" ? "occasional" : "hook",
          words: [...(entry?.words ?? []), ...listOf(hook.args).map(String)],
          hook: {
            passes: hook.pass_filenames === false ? undefined : passes,
            repo: String(repo),
            rev: String(rev),
            dependencies,
          },
        };
      });
    });
}

/** Throws if a pattern cannot be read. */
function fileFilter(levels: HookConfig[], folder: Folder): (file: string) => boolean {
  const filters = levels.map(({ files = "", exclude = "^$", ...types }) => {
    const [wanted, unwanted] = [fromPython(files), fromPython(exclude)];
    return (name: string, file: string): boolean => {
      const is = (type: string): boolean => hasType(file, type);
      const { types: all, types_or: any, exclude_types: none } = types;
      const isNamed = wanted.test(name) && !unwanted.test(name);
      return isNamed && listOf(all).every(is) && (!any?.length || listOf(any).some(is)) && !listOf(none).some(is);
    };
  });
  return (file) => {
    const name = relative(folder.path, file).replaceAll(sep, "/");
    return isInside(file, folder.path) && filters.every((filter) => filter(name, file));
  };
}

function hasType(file: string, type: string): boolean {
  const extension = extname(file).slice(1);
  if (EXTENSIONS[type]?.test(extension) ?? extension === type) return true;
  const isProgram = type === "python" && !extension && ((statOf(file)?.mode ?? 0) & 0o100) !== 0;
  return isProgram && /^#!.*python/.test(readText(file) ?? "");
}

/** Python's patterns have flags at their start, of which `x` allows white space and comments. */
function fromPython(pattern: string): RegExp {
  const [, flags = "", rest = ""] = /^(?:\s*\^?\(\?([aimsux]+)\))?(.*)$/s.exec(pattern) ?? [];
  const tight = flags.includes("x") ? rest.replace(/(\\.|\[(?:\\.|[^\]\\])*\])|\s+|#.*/g, "$1") : rest;
  return new RegExp(
    tight.replaceAll("(?P<", "(?<").replace(/\\A/g, "^").replace(/\\Z/g, "$"),
    flags.replace(/[aux]/g, ""),
  );
}
