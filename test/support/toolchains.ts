// The third-party tools that test projects link to. A new runner or checker adds its pins here.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { findNewerPython } from "../../scripts/newer-python.mjs";
import { nodeModules, programIn, pythonEnvironment, systemPython } from "../../scripts/toolchains.mjs";
import { readJson } from "../../src/system/files.ts";

const PYTEST = [
  "pytest==9.1.1",
  "pytest-cov==7.1.0",
  "pytest-rerunfailures==16.6.1",
  "pytest-timeout==2.4.0",
  "pytest-xdist==3.8.0",
];
/** Python 3.9, which macOS ships, cannot install pytest 9. */
const PYTEST_FOR_OLD_PYTHON = [
  "pytest==8.4.2",
  "pytest-cov==7.1.0",
  "pytest-rerunfailures==16.0.1",
  "pytest-timeout==2.4.0",
  "pytest-xdist==3.8.0",
];

/** In an environment of their own, since pytest loads every plugin that it finds. */
const PYTEST_PLUGINS = [
  "hypothesis==6.177.3",
  "pyfakefs==6.3.2",
  "pytest==9.1.1",
  "pytest-randomly==5.1.0",
  "pytest-xdist==3.8.0",
  "syrupy==7.0.4",
].map((pin) => `${pin}; python_version >= "3.10"`);

/** With no pytest, and no tblib. Django 4.2 is the last for Python 3.9, and 6.0 the first with workers on 3.14. */
const DJANGO = [
  'django==4.2.29; python_version < "3.10"',
  'django==5.2.12; python_version >= "3.10" and python_version < "3.14"',
  'django==6.0.3; python_version >= "3.14"',
  "coverage==7.10.7",
];

const PYTHON_CHECKERS = ["mypy==1.19.1", "ruff==0.16.9", "ty==0.0.28"];
/** What Assay's own pytest plugin needs beside pytest, when it is loaded from the checkout. */
const PYYAML = "pyyaml==6.0.3";
const NODE_CHECKERS = [
  "@biomejs/biome@2.6.11",
  "eslint@9.39.1",
  "prettier@3.10.3",
  "pyright@1.1.414",
  "typescript@7.1.2",
];

const MORE_PYTHON_CHECKERS = [
  "basedpyright==1.40.2",
  "black==26.12.0",
  "flake8==7.5.0",
  "isort==9.0.2",
  "pre-commit==4.7.0",
].map((pin) => `${pin}; python_version >= "3.10"`);
/** vue-tsc and svelte-check need a TypeScript that is written in JavaScript. Biome is an older one, whose reports differ. */
const MORE_NODE_CHECKERS = [
  "@biomejs/biome@2.1.2",
  "@eslint/json@0.14.0",
  "eslint@9.39.1",
  "oxlint@1.99.0",
  "svelte@5.63.0",
  "svelte-check@4.8.2",
  "typescript@5.9.3",
  "vue@3.5.22",
  "vue-tsc@3.4.4",
];

const REFERENCE_SERVERS = ["everything", "filesystem", "memory"].map(
  (name) => `@modelcontextprotocol/server-${name}@2026.8.31`,
);

const JAVASCRIPT = [
  "@playwright/test@1.66.1",
  "@vitest/coverage-v8@4.1.12",
  "c8@12.0.0",
  "jest@30.5.2",
  "mocha@12.0.3",
  "vitest@4.1.12",
];
/** What test projects use beside their runner. */
const JAVASCRIPT_LIBRARIES = [
  "@testing-library/dom@10.4.1",
  "jsdom@26.1.0",
  "mock-fs@5.5.0",
  "ts-jest@29.4.15",
  "tsx@4.21.0",
  "typescript@5.9.3",
];

/** Agent clients' own packages, for the hook formats that they publish. None of their code is run. */
export const CLIENT_PACKAGES = {
  claude: "@anthropic-ai/claude-agent-sdk@0.3.358",
  codex: "@openai/codex@0.177.3-linux-x64",
  copilot: "@github/copilot-sdk@1.0.15",
  gemini: "@google/gemini-cli-core@0.61.0",
};

export interface Toolchain {
  /** Its name in a project. */
  link: string;
  /** Installs it if need be, and gives its folder. */
  install(): string;
  /** The `.case` files that get it, by file name. */
  cases: RegExp;
}

export const toolchains = {
  python: {
    link: ".venv",
    install: installPython,
    cases: /^(?!js-|py-(hypothesis|random-order|syrupy|django|unittest-(without|exit)))/,
  },
  django: {
    link: ".venv",
    install: () => pythonEnvironment("django", DJANGO, testPython()),
    cases: /^py-(django|unittest-(without|exit))/,
  },
  plugins: {
    link: ".venv",
    install: () => pythonEnvironment("pytest-plugins", PYTEST_PLUGINS, testPython()),
    cases: /^py-(hypothesis|random-order|syrupy)/,
  },
  node: { link: "node_modules", install: installNode, cases: /^js-/ },
  checkers: { link: "node_modules", install: () => nodeModules("checkers", NODE_CHECKERS), cases: /^$/ },
  morePythonCheckers: {
    link: ".venv",
    install: () => pythonEnvironment("more-python-checkers", MORE_PYTHON_CHECKERS, testPython()),
    cases: /^$/,
  },
  moreNodeCheckers: {
    link: "node_modules",
    install: () => nodeModules("more-node-checkers", MORE_NODE_CHECKERS),
    cases: /^$/,
  },
  servers: { link: "node_modules", install: () => nodeModules("servers", REFERENCE_SERVERS), cases: /^$/ },
} satisfies Record<string, Toolchain>;

export type ToolchainName = keyof typeof toolchains;

/** `PYTHON` picks another interpreter. */
function testPython(): string {
  return process.env.PYTHON ?? findNewerPython() ?? systemPython();
}

/** `ASSAY_TEST_REQUIREMENTS` (separated by spaces) picks other packages. */
function installPython(): string {
  const python = testPython();
  const old = !isAtLeast(pythonOutput(python, "import platform; print(platform.python_version())"), "3.10");
  const requirements = process.env.ASSAY_TEST_REQUIREMENTS?.split(" ") ?? [
    ...(old ? PYTEST_FOR_OLD_PYTHON : PYTEST),
    ...PYTHON_CHECKERS,
    PYYAML,
  ];
  return pythonEnvironment("pytest", requirements, python);
}

export function installedVersions(folders: Record<ToolchainName, string>) {
  const python = programIn(folders.python, "python");
  return {
    python: pythonOutput(python, "import platform; print(platform.python_version())"),
    vitest: readJson<{ version: string }>(join(folders.node, "vitest/package.json"))?.version ?? "0",
    ty: pythonOutput(python, "from importlib.metadata import version; print(version('ty'))"),
    pytest: pythonOutput(python, "import pytest; print(pytest.__version__)"),
  };
}

export type Versions = ReturnType<typeof installedVersions>;

export const isAtLeast = (version: string, minimum: string) =>
  version.localeCompare(minimum, "en", { numeric: true }) >= 0;

export const pythonOutput = (python: string, code: string) =>
  execFileSync(python, ["-c", code], { encoding: "utf8" }).trim();

/** `ASSAY_TEST_PACKAGES` (separated by spaces) picks other packages. */
function installNode(): string {
  const runners = process.env.ASSAY_TEST_PACKAGES?.split(" ") ?? JAVASCRIPT;
  return nodeModules("javascript", [...runners, ...JAVASCRIPT_LIBRARIES]);
}
