// The file functions as they were before any test ran. Tests replace those of `fs`, and mock-fs the layer below it.
import fs from "node:fs";

type Binding = Record<string, unknown>;

function nativeBinding(): Binding {
  const { noDeprecation } = process;
  try {
    if (!noDeprecation) process.noDeprecation = true;
    return (process as unknown as { binding(name: string): Binding }).binding("fs");
  } catch {
    return {}; // where Node withholds it, no test can patch it either
  } finally {
    if (!noDeprecation) Reflect.deleteProperty(process, "noDeprecation");
  }
}

const binding = nativeBinding();
const USED = ["open", "close", "read", "readFileUtf8", "writeString", "writeBuffer", "fstat", "realpath"];
const original = USED.map((name) => binding[name]);

function install(functions: readonly unknown[]): void {
  for (const [index, name] of USED.entries()) if (binding[name] !== functions[index]) binding[name] = functions[index];
}

function unmocked<Args extends unknown[], Result>(operation: (...args: Args) => Result): (...args: Args) => Result {
  return (...args) => {
    const current = USED.map((name) => binding[name]);
    install(original);
    try {
      return operation(...args);
    } finally {
      install(current);
    }
  };
}

export const openFile: (path: string, flags: string) => number = unmocked(fs.openSync);
export const append: (descriptor: number, text: string) => number = unmocked<[number, string], number>(fs.writeSync);
export const statOpenFile = unmocked<[number], fs.Stats>(fs.fstatSync);
export const realPathOf = unmocked<[string], string>(fs.realpathSync.native);
export const readTextFile = unmocked<[string, "utf8"], string>(fs.readFileSync);

const closeFile = unmocked(fs.closeSync);

/** Leaves a file that is there already, since another process is writing the same. */
export function writeNewFile(path: string, text: string): void {
  try {
    const descriptor = openFile(path, "wx");
    append(descriptor, text);
    closeFile(descriptor);
  } catch {}
}
