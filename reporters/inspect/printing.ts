// Prints a value from what it stores, in bounded time and space. No getter, iterator or `toString` of its own runs.
import { inspect, types } from "node:util";

const MOST_DEPTH = 4;
const MOST_ITEMS = 100;
const URLS = [URL, URLSearchParams];
const SHALLOW = { customInspect: false, depth: 1, breakLength: Infinity, maxArrayLength: 20, maxStringLength: 120 };

// Bound now, because tests patch these.
const { getOwnPropertyDescriptor, getPrototypeOf, keys } = Object;
const { stringify } = JSON;
const mapEntries = Map.prototype.entries;
const setValues = Set.prototype.values;
const getter = (owner: object, name: string) => getOwnPropertyDescriptor(owner, name)?.get as () => number;
const [mapSize, setSize] = [getter(Map.prototype, "size"), getter(Set.prototype, "size")];
const { from: arrayFrom } = Array;

/** A sandbox has a `process.env` of its own. */
export const environments = new WeakSet<object>([process.env]);
/** Only the debugger can read a proxy's target and run none of its traps. */
export const proxies = { targetOf: (_proxy: object): unknown => undefined };

const isObject = (value: unknown): value is object =>
  typeof value === "function" || (typeof value === "object" && value !== null);

/** A property of the object or its prototypes, unless reading it would run code. */
export function stored(owner: unknown, name: string): { value: unknown } | undefined {
  for (let each = owner; isObject(each) && !types.isProxy(each); each = getPrototypeOf(each)) {
    const found = getOwnPropertyDescriptor(each, name);
    if (found) return "value" in found ? { value: found.value } : undefined;
  }
  return undefined;
}

function storedText(owner: unknown, name: string): string {
  const value = stored(owner, name)?.value;
  return typeof value === "string" ? value : "";
}

const classOf = (value: object): string => storedText(stored(getPrototypeOf(value), "constructor")?.value, "name");

export function errorText(error: unknown): string {
  if (!types.isNativeError(error)) return printed(error);
  const name = getOwnPropertyDescriptor(error, "name") ? storedText(error, "name") : classOf(error);
  return `${name || "Error"}: ${storedText(error, "message").slice(0, 500)}`;
}

/** `room` is a number of characters, which the result may pass by a few brackets. */
export function printed(value: unknown, room = 500, outer: unknown[] = []): string {
  if (outer.includes(value)) return "<cycle>";
  try {
    return textOf(value, room, outer);
  } catch {
    return "<unreadable>"; // as a module that is still loading is
  }
}

function textOf(value: unknown, room: number, outer: unknown[]): string {
  const most = Math.max(outer.length === 0 ? room : Math.min(room, 120), 20);
  const cut = (text: string): string => (text.length > most ? `${text.slice(0, most)}…` : text);
  if (typeof value === "string")
    return value.length > most
      ? `${stringify(value.slice(0, most)).slice(0, -1)}… (${value.length} long)`
      : stringify(value);
  if (!isObject(value)) return cut(inspect(value));
  if (environments.has(value)) return "<environment>";
  if (types.isProxy(value)) return `Proxy ${printed(proxies.targetOf(value), room, outer)}`;
  if (typeof value === "function") return `<${`function ${storedText(value, "name")}`.trim()}>`;
  if (types.isNativeError(value)) return cut(errorText(value));
  if (types.isPromise(value)) return "<Promise>";
  const url = URLS.find(({ prototype }) => prototype === getPrototypeOf(value));
  if (url) return cut(`${url.name} ${url.prototype.toString.call(value)}`);
  if (isOpaque(value)) return cut(inspect(value, SHALLOW));
  return contentsOf(value, room, [...outer, value]);
}

/** Their contents are not in properties. */
const isOpaque = (value: object): boolean =>
  types.isDate(value) ||
  types.isRegExp(value) ||
  types.isBoxedPrimitive(value) ||
  types.isAnyArrayBuffer(value) ||
  types.isArrayBufferView(value) ||
  types.isGeneratorObject(value) ||
  types.isMapIterator(value) ||
  types.isSetIterator(value);

function contentsOf(value: object, room: number, outer: unknown[]): string {
  const name = classOf(value);
  const inner = (item: unknown, left: number): string => printed(item, left, outer);
  const property = (key: string, left: number): string => {
    const found = getOwnPropertyDescriptor(value, key);
    return !found ? "<empty>" : "value" in found ? inner(found.value, left) : "<getter>";
  };
  const list = <Item>(items: Iterable<Item>, size: number, show: (item: Item, left: number) => string): string =>
    listed(outer.length > MOST_DEPTH ? [] : items, size, room - name.length, show);

  if (Array.isArray(value)) {
    const indexes = arrayFrom({ length: Math.min(value.length, MOST_ITEMS) }, (_, index) => String(index));
    return `${name === "Array" ? "" : `${name} `}[${list(indexes, value.length, property)}]`;
  }
  if (types.isSet(value)) return `${name} {${list(setValues.call(value), setSize.call(value), inner)}}`;
  if (types.isMap(value)) {
    const entry = ([key, item]: unknown[], left: number): string => `${inner(key, left)} => ${inner(item, left)}`;
    return `${name} {${list(mapEntries.call(value), mapSize.call(value), entry)}}`;
  }
  const isPlain = name === "Object" || !name;
  const names = keys(value).filter((key) => isPlain || !key.startsWith("__"));
  // Room goes first to what tells one instance from another.
  const isBlank = (key: string): number => {
    const held = stored(value, key)?.value;
    return Number(held === null || /^(undefined|boolean|function)$/.test(typeof held));
  };
  if (!isPlain && names.length <= MOST_ITEMS) names.sort((one, other) => isBlank(one) - isBlank(other));
  const shown = list(
    names,
    names.length,
    (key, left) => `${/^[\w$]+$/.test(key) ? key : inner(key, left)}: ${property(key, left)}`,
  );
  return `${isPlain ? "" : `${name} `}{${shown}}`;
}

function listed<Item>(
  items: Iterable<Item>,
  size: number,
  room: number,
  show: (item: Item, left: number) => string,
): string {
  const texts: string[] = [];
  let left = room;
  for (const item of items) {
    if (left <= 0 || texts.length >= MOST_ITEMS) break;
    // One large item leaves room for those after it.
    const text = show(item, texts.length + 1 >= size ? left : Math.max(left / 2, Math.min(left, 60)));
    left -= text.length + 2;
    texts.push(text);
  }
  if (size > texts.length) texts.push(texts.length > 0 ? `…${size - texts.length} more` : "…");
  return texts.join(", ");
}
