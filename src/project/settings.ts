import { parse, TomlError } from "smol-toml";
import * as z from "zod";
import { messageOf, Refusal } from "../model/refusal.ts";
import { cut, firstLine } from "../model/text.ts";
import { LONGEST_TIMEOUT_SECONDS } from "../system/capture.ts";
import { attempt } from "../system/files.ts";
import type { Folder } from "./folder.ts";

const word = z.string().refine((value) => value !== "" && !value.includes("\0"), "must be text that is not empty");
const value = z.union([z.string().regex(/^[^\0]*$/), z.number(), z.boolean()], "must be text, a number or a boolean");
const variables = z.record(z.string().regex(/^[^=\0]+$/), value.transform(String));

const schema = z.object({
  interpreter: word.optional(),
  framework: word.optional(),
  variables: variables.optional(),
  env: variables.optional(),
  timeout: z.number().positive().max(LONGEST_TIMEOUT_SECONDS).optional(),
  pretest: z.boolean().optional(),
  checkers: z.array(word).optional(),
  commands: z.record(word, z.tuple([word], z.string().regex(/^[^\0]*$/), "must be a list of words")).optional(),
  rerun_all: z.array(word).optional(),
  mutate_workers: z.int().min(1).max(64).optional(),
});

/** The `assay` table of one pyproject.toml or package.json. */
export interface Settings extends z.output<typeof schema> {
  folder: string;
  /** For messages. */
  place: string;
}

const FILES: { name: string; table: string; read(text: string): unknown }[] = [
  {
    name: "pyproject.toml",
    table: "[tool.assay]",
    read: (text) => Object(parse(text.replace(/\r\n?/g, "\n")).tool).assay,
  },
  { name: "package.json", table: '"assay"', read: (text) => JSON.parse(text).assay },
];

/** A file that does not parse has none: its runner will say what is wrong with it. */
export const settingsIn = (folder: Folder): Settings[] =>
  folder.memo(settingsIn, () =>
    FILES.flatMap(({ name, table, read }) => {
      const text = folder.text(name);
      const given = text.includes("assay") ? attempt(() => read(text)) : undefined;
      const place = `${table} in ${folder.at(name).shown}`;
      return given === undefined ? [] : { ...checked(given, place), folder: folder.path, place };
    }),
  );

/** Why a folder's pyproject.toml or package.json does not parse. */
export function unreadableIn(folder: Folder): string[] {
  return FILES.flatMap(({ name, read }) => {
    try {
      if (folder.has(name)) read(folder.text(name));
      return [];
    } catch (error) {
      const where = error instanceof TomlError ? `, on line ${error.line}` : "";
      return `${folder.at(name).shown} does not parse: ${firstLine(messageOf(error))}${where}`;
    }
  });
}

function checked(given: unknown, place: string): z.output<typeof schema> {
  const known = Object.keys(schema.shape);
  const parsed = schema.safeParse(given);
  const [issue] = parsed.error?.issues ?? [];
  if (!parsed.success)
    throw new Refusal(
      [place, issue?.path.join("."), issue?.message.replace(/^Invalid input: /, "")].filter(Boolean).join(": "),
    );
  const unknown = Object.keys(Object(given)).filter((key) => !known.includes(key));
  if (unknown.length > 0)
    throw new Refusal(`${place}: unknown key ${cut(unknown.join(", "), 200)}. Use: ${known.join(", ")}.`);
  return parsed.data;
}

/** All that apply to a folder, the nearest first. */
export const settingsFor = (folder: Folder): Settings[] => folder.upwards().flatMap(settingsIn);

export function variablesFor(folder: Folder): Record<string, string> {
  const outermostFirst = settingsFor(folder).toReversed();
  return Object.assign({}, ...outermostFirst.flatMap(({ env, variables }) => [env, variables]));
}

export function refuseUnknown(name: string, known: readonly string[], key: string, { place }: Settings): void {
  if (!known.includes(name))
    throw new Refusal(`${place}: ${key}: "${cut(name, 100)}" is not one of ${[...new Set(known)].join(", ")}.`);
}
