// What a change has added to quieten a tool.

import { type EditedFile, linesOf } from "./edited-files.ts";
import { SecretMask } from "./secrets.ts";
import { cut, plain } from "./text.ts";

export interface Suppression {
  file: string;
  line: number;
  text: string;
}

interface Syntax {
  files: RegExp;
  /** In a comment, or in the code itself. */
  directive: RegExp;
  /** Text that only quotes a directive. Comments are matched too, so that a quote in one starts no string. */
  stringOrComment: RegExp;
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "gi");

const FOCUS = anyOf(
  /\b(?:describe|suite|context|it|test|specify)(?:\.\w+)*\.only\b(?<!^\s*(?:\/\/|\/?\*).*)/,
  /^\s*f(?:it|describe)(?:\.each\b|\(\s*(?:["'`]|$))/,
  /\bonly: *true(?<=\b(?:describe|suite|it|test)\([^{]*\{.*)/,
);

const SYNTAXES: Syntax[] = [
  {
    files: /\.pyi?$/,
    directive: anyOf(
      /# *(?:(?:ruff|flake8) *: *)?noqa\b(?: *:[A-Z\d, ]+)?/,
      /# *(?:type|ty|pyright|pyrefly|ruff) *: *(?:file-)?(?:ignore|disable)\b(?:\[[^\]]*\])?/,
      /# *(?:pylint|pytype|mypy) *: *(?:disable|ignore|skip|allow)[\w=, -]*/,
      /# *pyright *: *(?:basic|report\w+ *= *(?:false|none))/,
      /# *pragma *:? *no *(?:cover|branch|mutate)/,
      /# *(?:fmt|isort|yapf) *: *(?:off|skip|disable)/,
      /# *(?:nosec|nosemgrep|pyre-(?:ignore|fixme))\b/,
      /^\s*@(?:typing\.)?no_type_check\b/,
    ),
    stringOrComment: /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g,
  },
  {
    files: /\.([cm]?[jt]sx?|vue|svelte|astro)$/,
    directive: anyOf(
      FOCUS,
      /(?:\/\/|\/\*) *pragma *:? *no *mutate/,
      /(?:\/\/|\/\*|<!--|^\s*\*)\*? *(?:@(?:ts|vue)-(?:ignore|nocheck|expect-error)|(?:(?:es|ox|style)lint-disable|tslint:disable|(?:biome|prettier|oxfmt|svelte|deno-lint)-ignore|(?:istanbul|c8|v8) ignore|node:coverage (?:ignore|disable))\b(?:(?! --|: |\*\/).)*)/,
    ),
    stringOrComment: /\/\/.*|\/\*[\s\S]*?\*\/|`(?:\\.|[^`\\])*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/g,
  },
];

const LONGEST_LINE = 2000;
const LONGEST_TEXT = 120;

const syntaxOf = (file: string): Syntax | undefined => SYNTAXES.find(({ files }) => files.test(file));

export const isCode = (file: string): boolean => syntaxOf(file) !== undefined;

const directivesIn = (line: string, { directive }: Syntax): string[] =>
  line.length > LONGEST_LINE ? [] : (line.match(directive) ?? []).map((each) => each.replace(/\s+/g, ""));

/** Whether a file has any, new or old. */
export function hasDirective(file: string, text: string): boolean {
  const syntax = syntaxOf(file);
  return Boolean(syntax && linesOf(text).some((line) => directivesIn(line, syntax).length > 0));
}

/** Whether it makes a runner leave other tests out. */
export const isFocus = ({ text }: Suppression): boolean => text.search(FOCUS) >= 0;

/** A directive that has only moved, or whose line was edited, is not new. */
export function addedDirectives(files: readonly EditedFile[]): Suppression[] {
  const removed = files.flatMap(({ hunks }) => hunks.flatMap(({ removedLines = [] }) => removedLines));
  const unclaimed = new Map<string, number>();
  for (const line of removed) unclaimed.set(line.trim(), (unclaimed.get(line.trim()) ?? 0) + 1);
  const hasMoved = (text: string): boolean => {
    const count = unclaimed.get(text) ?? 0;
    unclaimed.set(text, count - 1);
    return count > 0;
  };
  return files.flatMap(({ file, after = "", hunks }) => {
    const syntax = syntaxOf(file);
    if (!syntax || hunks.length === 0) return [];
    const [lines, bare] = [linesOf(after), linesOf(withoutStrings(after, syntax))];
    return hunks.flatMap(({ first, added, removedLines = [] }) => {
      const former = removedLines.flatMap((line) => directivesIn(line, syntax));
      const wasThere = (directive: string): boolean =>
        former.includes(directive) && former.splice(former.indexOf(directive), 1).length > 0;
      return lines.slice(first - 1, first - 1 + added).flatMap((whole, at): Suppression[] => {
        const directives = directivesIn(bare[first - 1 + at] ?? "", syntax);
        const isOld = directives.filter(wasThere).length === directives.length;
        if (directives.length === 0 || hasMoved(whole.trim()) || isOld) return [];
        return [{ file, line: first + at, text: shown(whole, syntax) }];
      });
    });
  });
}

/** A string becomes spaces after its quote, so that every line and column stays. */
const withoutStrings = (text: string, { stringOrComment }: Syntax): string =>
  text.replace(stringOrComment, (found) => (/^["'`]/.test(found) ? found.replace(/(?!^)./g, " ") : found));

/** A long line is cut so that the directive stays. A line with `nosec` often holds a password. */
function shown(whole: string, { directive }: Syntax): string {
  const line = new SecretMask().value("", whole).trim();
  const start = line.length > LONGEST_TEXT ? Math.max(0, line.search(directive) - LONGEST_TEXT / 3) : 0;
  return plain(`${start > 0 ? "…" : ""}${cut(line.slice(start), LONGEST_TEXT)}`);
}
