import type { Tool } from "@modelcontextprotocol/client";
import { cut } from "../../model/text.ts";
import { isNumeric, isWaitingTime, rangeAt, sampleNumber } from "./numbers.ts";
import { formsAt, itemAt, listIn, numberIn, type Place, propertiesAt, rootOf } from "./place.ts";
import { type Arguments, MOST_ITEMS, sampleArguments, sampleAt, sampleItems } from "./sample.ts";
import { asPath, FIXTURE, formatted, isPath, LONGEST } from "./strings.ts";

/** Arguments for one call. */
export interface Input {
  label: string;
  args: Arguments;
  /** The one place where they differ from the sample, such as `items[0].price`. */
  path?: string;
  /** If they break the schema, it is in a way that servers often let through on purpose. */
  isTolerable?: boolean;
}

type Variant = Omit<Input, "args"> & { value: unknown };

const DEEPEST_VARIED = 4;
const MOST_CHOICES = 12;
const MANY_ITEMS = 100;
const SAMPLE = "the required arguments";
const OTHER = "TODO_OTHER";

/** The sample, and then the sample with one value at or just past an edge. Every parameter gets its turn early. */
export function boundaryInputs(tool: Tool, fixtureFile?: string): Input[] {
  const all = [
    { label: SAMPLE, args: sampleArguments(tool, fixtureFile) },
    { label: "the optional arguments too", args: sampleArguments(tool, fixtureFile, true) },
    ...inTurn(formsAt(rootOf(tool, fixtureFile)).map((form) => inObject(form, ""))).map(({ value, ...rest }) => ({
      ...rest,
      args: Object(value),
    })),
  ];
  const seen = new Set<string>();
  return all.filter(({ args }) => !seen.has(JSON.stringify(args)) && seen.add(JSON.stringify(args)));
}

/** The first of each list, then the second of each, and so on. */
const inTurn = <Item>(lists: Item[][]): Item[] =>
  lists
    .flatMap((list) => list.map((item, rank) => ({ item, rank })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);

/** A value for a label, where a long one is told by its size. */
function described(value: unknown): string {
  if (typeof value === "string" && value.length > 40) return `${value.length} characters`;
  return Array.isArray(value) && value.length > 3 ? `${value.length} items` : cut(JSON.stringify(value), 60);
}

/** A label for arguments that no one boundary value describes: how they differ from the sample. */
export function labelOf(args: Arguments, sample: Arguments): string {
  const differences = Object.keys({ ...sample, ...args }).flatMap((name) => {
    if (JSON.stringify(args[name]) === JSON.stringify(sample[name])) return [];
    return name in args ? `${name}: ${described(args[name])}` : `missing required: ${name}`;
  });
  return differences.join(", ") || SAMPLE;
}

function variantsAt(place: Place, path: string): Variant[] {
  if (place.depth > DEEPEST_VARIED) return [];
  const forms = formsAt(place);
  const variant = (value: unknown, isTolerable = false): Variant => ({
    ...{ label: `${path}: ${described(value)}`, path },
    ...{ value, isTolerable },
  });
  const ofForms = forms.map((form) => {
    // A format is a hint, which no server has to enforce.
    const edges = edgesOf(form).map((value) => variant(value, form.schema.format !== undefined));
    const { type } = form.schema;
    return inTurn([edges, type === "object" ? inObject(form, path) : type === "array" ? inList(form, path) : []]);
  });
  const takesText = forms.some(({ schema }) => (schema.type ?? "string") === "string");
  // Many servers read null as absent, and a number as its text.
  const wrong = [variant(null, true), takesText ? variant(42, true) : variant(OTHER)];
  const own = inTurn(ofForms);
  return [...own.slice(0, 4), ...wrong, ...own.slice(4)];
}

function inObject(object: Place, path: string): Variant[] {
  const base: Arguments = Object(sampleAt(object));
  const within = (name: string): string => (path ? `${path}.${name}` : name);
  const ofProperties = propertiesAt(object).map(({ place, isRequired }) => {
    const { [place.name]: _, ...without } = base;
    const varied = variantsAt(place, within(place.name)).map((each) => ({
      ...each,
      value: { ...base, [place.name]: each.value },
    }));
    const label = `missing required: ${within(place.name)}`;
    const missing = { label, value: without, isTolerable: place.schema.default !== undefined };
    return [...varied.slice(0, 3), ...(isRequired ? [missing] : []), ...varied.slice(3)];
  });
  const unknown = { label: `unknown property: ${within(OTHER)}`, value: { ...base, [OTHER]: 1 }, isTolerable: true };
  return [...inTurn(ofProperties), unknown];
}

function inList(list: Place, path: string): Variant[] {
  const [, ...rest] = listIn(sampleAt(list));
  return variantsAt(itemAt(list, 0), `${path}[0]`).map((each) => ({ ...each, value: [each.value, ...rest] }));
}

function edgesOf(place: Place): unknown[] {
  const { schema } = place;
  const choices = schema.const === undefined ? listIn(schema.enum) : [schema.const];
  if (choices.length > 0) return [...choices.slice(0, MOST_CHOICES), OTHER];
  if (isNumeric(place)) return numberEdges(place);
  if (schema.type === "boolean") return [true, false];
  if (schema.type === "object") return [{}];
  if (schema.type === "null") return [];
  if (schema.type !== "array") return stringEdges(place);
  const counts = [0, 2, ...around(schema.minItems, schema.maxItems ?? MANY_ITEMS, MOST_ITEMS)];
  return counts.map((count) => sampleItems(place, count));
}

/** The sizes at and just past two limits. */
function around(least: unknown, most: unknown, largest: number): number[] {
  const [low = 0, high = largest] = [numberIn(least), numberIn(most)];
  return [low, high, low - 1, high + 1].filter((size) => size >= 0 && size <= largest);
}

function numberEdges(place: Place): number[] {
  // A limit in between, such as 2^31, could make a server really try to fill the machine's memory.
  const { least = Number.MIN_SAFE_INTEGER, most = Number.MAX_SAFE_INTEGER, step } = rangeAt(place);
  const edges = [0, -1, 1, least, most, least - step, most + step, 0.5];
  const largest = isWaitingTime(place) ? sampleNumber(place) : Number.MAX_SAFE_INTEGER;
  return edges.filter((edge) => edge <= largest && edge >= Number.MIN_SAFE_INTEGER);
}

function stringEdges(place: Place): string[] {
  const { minLength, maxLength, pattern } = place.schema;
  const unicode = "é漢😀";
  // An empty path or host would mean the working folder, or this machine.
  if (isPath(place)) {
    const inFixture = place.fixtureFile ? [FIXTURE, place.fixtureFile] : [];
    return [...inFixture, ...["TODO_MISSING", unicode, "x".repeat(300)].map((word) => asPath(word, place))];
  }
  if (formatted(place)) return ["not valid"];
  // A long string could keep a pattern backtracking, in Assay too.
  const sized = pattern ? [] : around(minLength, maxLength, LONGEST).map((size) => "x".repeat(size));
  return ["", " ", "0", unicode, ...sized, "assay sample", "TODO\nTODO"];
}
