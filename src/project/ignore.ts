// The one list of what, by its name, is not a project's source. Each use says which kinds it leaves out.

import { join, relative } from "node:path";
import picomatch from "picomatch";
import { entriesOf } from "../system/files.ts";

const NAMES = {
  /** Of version control and of tools. No test depends on it. */
  state: [
    ".git",
    ".hg",
    ".svn",
    "__pycache__",
    ".pytest_cache",
    ".ruff_cache",
    ".mypy_cache",
    ".coverage{,.*}",
    ".DS_Store",
  ],
  cache: [".*cache", ".tox", ".nox", ".vite", ".vite-temp", "*.tsbuildinfo"],
  hidden: [".*"],
  installed: ["node_modules", "site-packages"],
  vendored: ["vendor", "third_party", "third-party"],
  built: ["build", "dist", "target"],
  reports: ["coverage", "htmlcov", ".nyc_output", "test-results", "playwright-report"],
  tests: ["test", "tests", "__tests__", "__mocks__", "__snapshots__", "__fixtures__", "__testfixtures__"],
  /** It stands beside the product, with any packages in it. */
  side: ["{doc,example,fixture,benchmark}{,s}"],
  /** The packages in it are not the project's own, but its other files may be source. */
  demos: ["{sample,template,playground}{,s}", "testdata", "website"],
  /** It may be a package, and no build reads it. */
  harness: ["bench", "e2e"],
  generated: ["migrations"],
  tooling: ["script", "scripts", "public", "out", "{setup,noxfile,manage,tasks,fabfile}.py"],
  /** Code that is no part of the product, at any depth. */
  support: [
    "*.{config,conf,setup,workspace,test,spec,test-d,stories,bench,min,d}.{js,jsx,cjs,mjs,ts,tsx,cts,mts}",
    "{Gruntfile,gulpfile}.{js,cjs,mjs,ts}",
    "conftest.py",
  ],
};

export type Kind = keyof typeof NAMES;

const matchers = new Map<Kind, (name: string) => boolean>();

export const isNamedAs = (name: string, ...kinds: Kind[]): boolean =>
  kinds.some((kind) => {
    if (!matchers.has(kind)) matchers.set(kind, picomatch(NAMES[kind], { dot: true }));
    return matchers.get(kind)?.(name);
  });

/** A folder that holds none of the project's own code, tests or packages. */
export const isForeign = (name: string): boolean =>
  isNamedAs(name, "hidden", "state", "installed", "vendored", "built");

/** Whether a folder with these entries is a Python environment. */
export const isEnvironment = (entries: readonly { name: string }[]): boolean =>
  entries.some(({ name }) => name === "pyvenv.cfg" || name === "conda-meta");

export const INSTALLED_GLOBS = NAMES.installed.map((name) => `**/${name}/**`);

/** The kinds to leave out of a package: at any depth, and at its top. Further down, a `docs` may be the product's. */
export interface Exclusions {
  anywhere: Kind[];
  atTop: Kind[];
}

/** What no build depends on. In doubt a file counts, since a stale build must not go unnoticed. */
export const NOT_BUILD_INPUT: Exclusions = {
  anywhere: ["hidden", "state", "installed", "tests", "support"],
  atTop: ["reports", "side", "harness"],
};

/** What coverage leaves out, for a project whose settings do not say. */
const NOT_SOURCE: Exclusions = {
  anywhere: [...NOT_BUILD_INPUT.anywhere, "generated"],
  atTop: [...NOT_BUILD_INPUT.atTop, "vendored", "built", "tooling"],
};

/** For a path from a package's folder. */
export const isSourcePath = (path: string, { anywhere, atTop } = NOT_SOURCE): boolean =>
  !path.split(/[\\/]/).some((name, depth) => isNamedAs(name, ...anywhere, ...(depth === 0 ? atTop : [])));

/** The same rule, for a coverage engine. Vitest matches these anywhere in a path, so a folder's ends in a slash. */
export const NOT_SOURCE_GLOBS = [
  ...NOT_SOURCE.anywhere.flatMap((kind) => NAMES[kind]).map((name) => `**/${name}`),
  ...NOT_SOURCE.atTop.flatMap((kind) => NAMES[kind]),
]
  .flatMap((glob) => (/\.(py|\{.*\})$/.test(glob) ? glob : `${glob}/**`))
  .concat("**/.*.{js,cjs,mjs,ts}");

/** The files under `path` that are source of the package in `top`. */
export function sourceFilesIn(path: string, top = path, exclusions = NOT_SOURCE): string[] {
  const entries = entriesOf(path);
  if (isEnvironment(entries)) return [];
  return entries.flatMap((entry) => {
    const inner = join(path, entry.name);
    if (!isSourcePath(relative(top, inner), exclusions)) return [];
    return entry.isDirectory() ? sourceFilesIn(inner, top, exclusions) : inner;
  });
}
