import { biomeFormat, biomeLint } from "./biome.ts";
import { black } from "./black.ts";
import type { Checker } from "./checker.ts";
import { eslint } from "./eslint.ts";
import { flake8 } from "./flake8.ts";
import { isort } from "./isort.ts";
import { mypy } from "./mypy.ts";
import { oxlint } from "./oxlint.ts";
import { prettier } from "./prettier.ts";
import { basedpyright, pyright } from "./pyright.ts";
import { ruffCheck, ruffFormat } from "./ruff.ts";
import { svelteCheck } from "./svelte-check.ts";
import { tsc, vueTsc } from "./tsc.ts";
import { ty } from "./ty.ts";

/** The first of each kind is the one for a project that configures none. */
export const CHECKERS: readonly Checker[] = [
  ...[ruffCheck, flake8, eslint, oxlint, biomeLint],
  ...[ruffFormat, black, isort, prettier, biomeFormat],
  ...[ty, mypy, pyright, basedpyright, tsc, vueTsc, svelteCheck],
];
