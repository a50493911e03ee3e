import { applyEdits, modify, type ParseError, parse as parseJsonc, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, stringify, TomlError } from "smol-toml";
import { escapeRegExp, firstLine } from "../../model/text.ts";

/** Edits a config as text, so that its comments and layout stay. */
export interface ConfigFormat {
  /** Throws if it does not parse. */
  read(text: string): unknown;
  /** Sets `fields` in the table at `keys`, and leaves its others. */
  set(text: string, keys: string[], fields: Record<string, unknown>): string;
}

const lineEndOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

const json: ConfigFormat = {
  read(text) {
    const errors: ParseError[] = [];
    const value = parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (!errors[0]) return value ?? {};
    throw new Error(
      `${printParseErrorCode(errors[0].error)} on line ${text.slice(0, errors[0].offset).split("\n").length}`,
    );
  },
  set(text, keys, fields) {
    const indent = /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";
    const eol = lineEndOf(text);
    const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent[0] === " " ? indent.length : 4, eol };
    // First in its object, since an entry added last would take over the comment at the end of the line before.
    const options = { formattingOptions, getInsertionIndex: () => 0 };
    const start = parseJsonc(text) === undefined ? `${text.trim() && text.trimEnd() + eol}{}${eol}` : text;
    return Object.entries(fields).reduceRight(
      (edited, [name, value]) => applyEdits(edited, modify(edited, [...keys, name], value, options)),
      start,
    );
  },
};

const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'[^'\n]*'`;
const VALUE = String.raw`(?:${STRING}|\[(?:${STRING}|#.*\r?\n|[^\]"'#])*\])`;

const toml: ConfigFormat = {
  read(text) {
    try {
      return parseToml(text);
    } catch (error) {
      throw error instanceof TomlError ? new Error(`${firstLine(error.message)}, on line ${error.line}`) : error;
    }
  },
  set(text, keys, fields) {
    const eol = lineEndOf(text);
    const name = keys.map((key) => `["']?${escapeRegExp(key)}["']?`).join(String.raw`\s*\.\s*`);
    const table = new RegExp(String.raw`^[ \t]*\[\s*${name}\s*\].*(?:\r?\n(?![ \t]*\[).*)*`, "m");
    const start = table.test(text) ? text : `${text.trim() && text.trimEnd() + eol + eol}[${keys.join(".")}]${eol}`;
    const withField = (body: string, [key, value]: [string, unknown]): string => {
      const line = stringify({ [key]: value }).trim();
      const earlier = new RegExp(String.raw`(?<=^[ \t]*)${key}\s*=\s*${VALUE}`, "m");
      return earlier.test(body)
        ? body.replace(earlier, () => line)
        : body.replace(/.+/, (header) => header + eol + line);
    };
    return start.replace(table, (body) => Object.entries(fields).reduceRight(withField, body));
  },
};

export const formatOf = (file: string): ConfigFormat => (file.endsWith(".toml") ? toml : json);
