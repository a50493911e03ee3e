import { closest, distance } from "fastest-levenshtein";
import { FormatError, type Tree } from "./yaml-tree.ts";

/** Reads one kind of value, and describes it for editors. `name` is the key that holds it, for messages. */
export interface Shape<Value> {
  read(tree: Tree, name: string): Value;
  schema: object;
}

export type ValueOf<S> = S extends Shape<infer Value> ? Value : never;

const isNull = (tree: Tree): boolean => tree.kind === "scalar" && tree.value === null;

const HAS_NO_VALUE = 'has no value. Put quotes around text that is empty, "null" or starts with "#"';

function mustBe(what: string, tree: Tree, name: string): never {
  throw new FormatError(tree.line, `${name} must be ${what}`);
}

/** A number or a boolean keeps its spelling: `1.50` is not "1.5". */
export const text: Shape<string> = {
  read: (tree, name) => (tree.kind === "scalar" ? (isNull(tree) ? "" : tree.spelling) : mustBe("text", tree, name)),
  schema: { type: ["string", "number", "boolean"] },
};

/** An item of a list, where one left blank would be found in any text. */
export const givenText: Shape<string> = {
  read(tree, name) {
    if (tree.kind === "scalar" && isNull(tree) && tree.spelling === "")
      throw new FormatError(tree.line, `${name.replace("each", "an")} ${HAS_NO_VALUE}`);
    return tree.kind === "scalar" ? tree.spelling : text.read(tree, name);
  },
  schema: text.schema,
};

export const boolean: Shape<boolean> = {
  read(tree, name) {
    const word = tree.kind === "scalar" ? tree.spelling : "";
    if (/^(true|yes|y|on)$/i.test(word)) return true;
    return /^(false|no|n|off)$/i.test(word) ? false : mustBe("true or false", tree, name);
  },
  schema: { type: "boolean" },
};

export const integer: Shape<number> = {
  read: (tree, name) =>
    tree.kind === "scalar" && Number.isInteger(tree.value) ? Number(tree.value) : mustBe("a whole number", tree, name),
  schema: { type: "integer" },
};

/** Any JSON value. */
export const data: Shape<unknown> = {
  read(tree, name): unknown {
    if (tree.kind === "scalar") return tree.value;
    return tree.kind === "list" ? listOf(data).read(tree, name) : mapOf(data).read(tree, name);
  },
  schema: {},
};

export const listOf = <Value>(item: Shape<Value>): Shape<Value[]> => ({
  read: (tree, name) =>
    tree.kind === "list"
      ? tree.items.map((each) => item.read(each, `each item of ${name}`))
      : mustBe("a list, such as [a, b]", tree, name),
  schema: { type: "array", items: item.schema },
});

export const mapOf = <Value>(value: Shape<Value>): Shape<Record<string, Value>> => ({
  read: (tree, name) =>
    tree.kind === "map"
      ? Object.fromEntries([...tree.entries].map(([key, entry]) => [key, value.read(entry.tree, key)]))
      : mustBe("a mapping", tree, name),
  schema: { type: "object", additionalProperties: value.schema },
});

/** `fault` says what is wrong with a value, if anything. */
export const checked = <Value>(
  shape: Shape<Value>,
  fault: (value: Value) => string | false | undefined,
): Shape<Value> => ({
  read(tree, name) {
    const value = shape.read(tree, name);
    const wrong = fault(value);
    if (wrong) throw new FormatError(tree.line, name ? `${name} ${wrong}` : wrong);
    return value;
  },
  schema: shape.schema,
});

export const oneOf = <Word extends string>(...words: Word[]): Shape<Word> => ({
  read: (tree, name) =>
    words.find((word) => word === text.read(tree, name).toLowerCase()) ??
    mustBe(`one of ${words.join(", ")}`, tree, name),
  schema: { enum: words },
});

type Fields = Record<string, Shape<unknown>>;
type Read<All extends Fields, Needed extends keyof All> = { [Key in keyof All]?: ValueOf<All[Key]> } & {
  [Key in Needed]: ValueOf<All[Key]>;
};

/** Where each key belongs, for a message about one that is misplaced. */
const keyLocations = new Map<string, string>();

/** A mapping with these keys and no others. `location` says where such a mapping stands. */
export function object<All extends Fields, Needed extends keyof All & string = never>(
  location: string,
  fields: All,
  ...needed: Needed[]
): Shape<Read<All, Needed>> {
  for (const key of Object.keys(fields)) if (!keyLocations.has(key)) keyLocations.set(key, location);
  return {
    read(tree, name) {
      if (tree.kind !== "map") return mustBe("a mapping", tree, name || "the file");
      const value: Record<string, unknown> = {};
      for (const [key, entry] of tree.entries) {
        const shape = Object.hasOwn(fields, key) ? fields[key] : undefined;
        if (shape && name === "expect" && isNull(entry.tree))
          throw new FormatError(entry.line, `${key} ${HAS_NO_VALUE}`);
        if (shape && !isNull(entry.tree)) value[key] = shape.read(entry.tree, key);
        // An anchor does not excuse an expectation in the wrong place.
        const isNote =
          key === "description" ||
          key.startsWith("x-") ||
          (entry.tree.anchored && !isMisplaced(key, name) && !isNear(key, fields));
        if (!shape && !isNote) throw new FormatError(entry.line, unknownKey(key, name, fields));
      }
      const absent = needed.find((key) => value[key] === undefined || value[key] === "");
      if (absent) throw new FormatError(tree.line, `${name} needs ${absent}`);
      return value as Read<All, Needed>;
    },
    schema: {
      type: "object",
      properties: {
        description: {},
        ...Object.fromEntries(Object.entries(fields).map(([key, shape]) => [key, shape.schema])),
      },
      patternProperties: { "^x-": {} },
      additionalProperties: false,
      ...(needed.length > 0 && { required: needed }),
    },
  };
}

/** At the top level, a name such as `args` or `expect` is a natural one for an anchor. */
const isMisplaced = (key: string, name: string): boolean => Boolean(name) && keyLocations.has(key);

const isNear = (key: string, fields: Fields): boolean =>
  distance(key, closest(key, Object.keys(fields))) <= (key.length > 5 ? 2 : 1);

function unknownKey(key: string, name: string, fields: Fields): string {
  const known = Object.keys(fields);
  const lead = `unknown key "${key}" ${name ? `in ${name}` : "at the top level"}`;
  if (keyLocations.has(key)) return `${lead}. It belongs ${keyLocations.get(key)}`;
  return isNear(key, fields) ? `${lead}. Did you mean "${closest(key, known)}"?` : `${lead}. Use: ${known.join(", ")}`;
}
