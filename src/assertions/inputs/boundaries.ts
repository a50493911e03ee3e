import type { Tool } from "@modelcontextprotocol/client";
import { cut } from "../../model/text.ts";
import { edgesOf, OTHER } from "./edges.ts";
import { onlyNumber } from "./numbers.ts";
import { formsAt, itemAt, listIn, type Place, propertiesAt, rootOf } from "./place.ts";
import { type Arguments, sampleArguments, sampleAt } from "./sample.ts";

/** Arguments for one call. */
export interface Input {
  label: string;
  args: Arguments;
  /** The one place where they differ from the sample, such as `items[0].price`. */
  path?: string;
  isGenerated?: boolean;
  /** If they break the schema, it is in a way that servers often let through on purpose. */
  isTolerable?: boolean;
}

type Variant = Omit<Input, "args"> & { value: unknown };

const DEEPEST_VARIED = 4;
const SAMPLE = "the required arguments";

/** The sample, and then the sample with one value at or just past an edge. Every parameter gets its turn early. */
export function boundaryInputs(tool: Tool, fixtureFile: string | undefined, most: number): Input[] {
  const samples: Variant[] = [
    { label: SAMPLE, value: sampleArguments(tool, fixtureFile) },
    { label: "the optional arguments too", value: sampleArguments(tool, fixtureFile, true) },
  ];
  const varied = inTurn(formsAt(rootOf(tool, fixtureFile)).map((form) => inObject(form, "")));
  const inputs = new Map<string, Input>();
  for (const { value, ...rest } of inserted(varied, 0, samples)) {
    if (inputs.size === most) break;
    if (!inputs.has(JSON.stringify(value))) inputs.set(JSON.stringify(value), { ...rest, args: Object(value) });
  }
  return [...inputs.values()];
}

/** The first of each list, then the second of each, and so on. Lazy, since a recursive schema has millions. */
function* inTurn<Item>(lists: Iterable<Item>[]): Generator<Item> {
  const waiting = lists.map((list) => list[Symbol.iterator]());
  for (let list = waiting.shift(); list; list = waiting.shift()) {
    const { done, value } = list.next();
    if (done) continue;
    yield value;
    waiting.push(list);
  }
}

/** With `more` after the first `at` items, or at the end if there are fewer. */
function* inserted<Item>(items: Iterable<Item>, at: number, more: Item[]): Generator<Item> {
  let count = 0;
  for (const item of items) {
    if (count++ === at) yield* more;
    yield item;
  }
  if (count <= at) yield* more;
}

function* wrapped(variants: Iterable<Variant>, wrap: (value: unknown) => unknown): Generator<Variant> {
  for (const each of variants) yield { ...each, value: wrap(each.value) };
}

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

function* variantsAt(place: Place, path: string): Generator<Variant> {
  if (place.depth > DEEPEST_VARIED) return;
  const forms = formsAt(place);
  function variant(value: unknown, isTolerable = false): Variant {
    return { label: `${path}: ${described(value)}`, path, value, isTolerable };
  }
  const ofForms = forms.map((form) => {
    // A format is a hint, which no server has to enforce.
    const edges = edgesOf(form).map((value) => variant(value, form.schema.format !== undefined));
    const { type } = form.schema;
    return inTurn([edges, type === "object" ? inObject(form, path) : type === "array" ? inList(form, path) : []]);
  });
  const takesText = forms.some(({ schema }) => (schema.type ?? "string") === "string");
  // Many servers read null as absent, and a number as its text.
  const wrong = [variant(null, true), takesText ? variant(onlyNumber(place) ?? 42, true) : variant(OTHER)];
  yield* inserted(inTurn(ofForms), 4, wrong);
}

function* inObject(object: Place, path: string): Generator<Variant> {
  const base: Arguments = Object(sampleAt(object));
  const within = (name: string): string => (path ? `${path}.${name}` : name);
  const ofProperties = propertiesAt(object).map(({ place, isRequired }) => {
    const { [place.name]: _, ...without } = base;
    const varied = wrapped(variantsAt(place, within(place.name)), (value) => ({ ...base, [place.name]: value }));
    const label = `missing required: ${within(place.name)}`;
    const missing = { label, value: without, isTolerable: place.schema.default !== undefined };
    return inserted(varied, 3, isRequired ? [missing] : []);
  });
  yield* inTurn(ofProperties);
  yield { label: `unknown property: ${within(OTHER)}`, value: { ...base, [OTHER]: 1 }, isTolerable: true };
}

function* inList(list: Place, path: string): Generator<Variant> {
  const [, ...rest] = listIn(sampleAt(list));
  yield* wrapped(variantsAt(itemAt(list, 0), `${path}[0]`), (value) => [value, ...rest]);
}
