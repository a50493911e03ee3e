// Reads the shell text of a package script.
import { parse } from "shell-quote";
import { attempt } from "../../system/files.ts";

export interface ShellStatement {
  /** As it is written. A pipeline, an `||`, a subshell or an `if` is one statement. */
  text: string;
  /** What follows it: `&&`, `;`, `&` or nothing. */
  operator: string;
}

const TOKEN = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|[<>]&|&>|&&|\|\||\$\{[^}]*\}|[^\s\\'"`&|;()<>$]+|./gs;
const OPENS = /^(if|for|while|until|case|\{)$/;
const CLOSES = /^(fi|done|esac|\})$/;
const BEFORE_COMMAND = /^(&&?|\|\|?|;|\n|\(|\{|then|else|do)$/;

export function statementsOf(script: string): ShellStatement[] {
  const statements: ShellStatement[] = [];
  let text = "";
  let depth = 0;
  let startsCommand = true;
  for (const token of script.match(TOKEN) ?? []) {
    if (depth <= 0 && /^(&&?|;|\n)$/.test(token)) {
      statements.push({ text: text.trim(), operator: token === "\n" ? ";" : token });
      text = "";
    } else text += token;
    if (token === "(" || (startsCommand && OPENS.test(token))) depth++;
    if (token === ")" || (startsCommand && CLOSES.test(token))) depth--;
    if (token.trim() || token === "\n") startsCommand = BEFORE_COMMAND.test(token);
  }
  return [...statements, { text: text.trim(), operator: "" }].filter((each) => each.text);
}

/** A statement's simple commands as words, without their redirections. Globs are not expanded. */
export function commandsIn(statement: string, env: Record<string, string>): string[][] {
  const commands: string[][] = [[]];
  let redirected = false;
  const expand = (expression: string): string => {
    const [, name = "", fallback = ""] = /^(\w*)(?::?[-=](.*))?/.exec(expression) ?? [];
    return env[name] || process.env[name] || fallback;
  };
  const tokens = attempt(() => parse(statement.replace(/\s\d?>&\d/g, ""), expand)) ?? [];
  for (const token of tokens) {
    const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
    if (word !== undefined && !redirected) commands.at(-1)?.push(word);
    const operator = typeof token === "object" && "op" in token && word === undefined ? token.op : "";
    redirected = /^[<>]/.test(operator);
    if (operator && !redirected) commands.push([]);
  }
  return commands.filter((words) => words.length > 0);
}
