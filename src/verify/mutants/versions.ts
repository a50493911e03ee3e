// The texts that a copy's source files take. Each begins with a marker, which logs that this very text was loaded.

import { type Edit, PROBES_GLOBAL } from "../../../protocol/mutants.ts";
import { edited } from "../../model/mutants/edits.ts";
import { reporterPath } from "../../system/installation.ts";
import type { SourceFile } from "./change.ts";
import { PROBES } from "./javascript/source.ts";

const { stringify } = JSON;

/** The version of a file that has neither probes nor a mutant. */
export const UNMUTATED = "unmutated";

export const markerOf = ({ name }: SourceFile, version: string): string => `${name}@${version}`;

export const isMarker = (probe: string): boolean => probe.includes("@");

/** The probe of a condition or a comparison fires with one more character, which says how it went. */
export const withoutOutcome = (probe: string): string => probe.replace(/[-+=!]$/, "");

/** Code that gives the probes. It is valid TypeScript under any settings, and needs nothing in scope. */
function probesIn({ language }: SourceFile, log: string): string {
  if (language === "python") {
    const loaded = `__import__("runpy").run_path(${stringify(reporterPath("python/assay_mutate/probes.py"))})`;
    return `(getattr(__import__("builtins"), "_assay_probes", None) or ${loaded}["probes_for"](${stringify(log)}))`;
  }
  const path = stringify(reporterPath("probes/probes.cjs"));
  const loaded = `process.getBuiltinModule("module").createRequire(${path})(${path}).probesFor(${stringify(log)})`;
  return `(function(){}).constructor(${stringify(`return globalThis.${PROBES_GLOBAL} || ${loaded}`)})()`;
}

function marker(source: SourceFile, version: string, log: string): Edit {
  const { start, end, before, after } = source.opening;
  return { start, end, text: `${before}${probesIn(source, log)}.hit(${stringify(markerOf(source, version))})${after}` };
}

/** Probes keep TypeScript from narrowing types, and a mutant that leaves a name unused is still worth trying. */
const unchecked = (text: string): string => text.replace(/^\uFEFF?(#!.*\n)?/, "$1// @ts-nocheck\n");

/** With a mutant's edit, or with none. */
export function markedText(source: SourceFile, version: string, log: string, ...edit: Edit[]): string {
  const text = edited(source.text, [marker(source, version, log), ...edit]);
  return isTypeScript(source) ? unchecked(text) : text;
}

export const isTypeScript = ({ path }: SourceFile): boolean => /\.[cm]?tsx?$/.test(path);

export function probedText(source: SourceFile, version: string, log: string): string {
  const text = edited(source.text, [marker(source, version, log), ...source.edits], source.wraps);
  if (source.language === "python") return text;
  // The function is hoisted, so a circular import finds it too.
  const accessor = `function ${PROBES}(){return ${PROBES}.p||(${PROBES}.p=${probesIn(source, log)})}`;
  return `${unchecked(text)}\n${accessor}\n`;
}
