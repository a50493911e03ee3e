import { execFileSync } from "node:child_process";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { systemPython } from "../../scripts/toolchains.mjs";
import { faultInAnswer } from "../../src/assertions/probe/faults.ts";

const kindOf = (text: string, more = {}) =>
  faultInAnswer({ text, isError: true, ...more }, undefined, { name: "TODO_NAME" })?.kind;

function thrownBy(code: string): Error {
  try {
    runInNewContext(code);
  } catch (error) {
    return error as Error;
  }
  throw new Error(`${code} did not throw`);
}

test.for([
  ...["[][0].a", "null.a = 1", "({}).a()", "[...1]", "missing", "const { a } = undefined", "Object.keys(null)"],
  ...["Array(-1)", "'a'.repeat(-1)", "new Date(NaN).toISOString()", "[].reduce((a) => a)", "(1).toFixed(-1)"],
  ...["(function f() { f(); })()", "RegExp('(')", "BigInt(0.5)"],
])("what Node throws for %s is unhandled, and its stack a leak", (code) => {
  expect(kindOf(thrownBy(code).message)).toBe("exception");
  expect(kindOf(JSON.stringify({ stack: thrownBy(code).stack }))).toBe("leaked_stack");
});

test("what Python raises for a bug is unhandled, and its traceback a leak", () => {
  const bugs = [
    ...[
      "1 / 0",
      "1 // 0",
      "1.0 % 0",
      "[][0]",
      "''[0]",
      "{}['a b'[0]]",
      "{}[0]",
      "{}['']",
      "None.a",
      "None[0]",
      "1 + ''",
      "1 < None",
    ],
    ...["len(None)", "int('x')", "float('')", "max([])", "range(0, 1, 0)", "missing", "next(iter([]))", "[].pop()"],
    ...["__import__('math').sqrt(-1)", "__import__('decimal').Decimal(1) / 0", "'é'.encode('ascii')", "[1].index(2)"],
  ];
  const script = `import json, sys, traceback
for code in sys.argv[1:]:
    try: eval(code)
    except Exception as error: print(json.dumps([code, f"Error calling tool 'a': {error}", traceback.format_exc()]))`;
  const lines = execFileSync(systemPython(), ["-Wignore", "-c", script, ...bugs], { encoding: "utf8" })
    .trim()
    .split("\n");
  const kinds = lines
    .map((line) => JSON.parse(line))
    .map(([code, ...texts]) => [code, ...texts.map((text: string) => kindOf(text))]);
  expect(kinds).toEqual(bugs.map((code) => [code, "exception", "leaked_stack"]));
});

test.for([
  "Division by zero is not allowed",
  "Error: division by zero",
  "null is not defined",
  "text must be a whole number: invalid literal for int() with base 10: 'a'",
  "TODO_NAME is not defined",
  "Error calling tool 'a': cannot divide by zero",
  "Error calling tool 'a': 'no order has that id'",
  "Error executing tool a: 1 validation error for aArguments\nn\n  Input should be a valid integer",
  "MCP error -32602: Input validation error: Invalid arguments for tool a",
  "ENOENT: no such file or directory, open '/data/a.txt'",
  "Page 7 is out of range. The shop opens\n  at 09:30:00",
  "The colour teal is not defined in this theme",
])("%j is a proper refusal", (text) => {
  expect([kindOf(text), kindOf(text, { errorCode: -32602 })]).toEqual([undefined, undefined]);
});

test("an internal error is a fault whatever it says, and a result may quote a stack", () => {
  expect(kindOf("no such order", { errorCode: -32603 })).toBe("exception");
  expect(kindOf("Error executing tool a")).toBe("exception");
  expect(kindOf("Error: list index out of range", { isError: false })).toBe("exception");
  const { stack } = thrownBy("null.a");
  expect(kindOf(`The log says:\n${stack}`, { isError: false })).toBeUndefined();
  expect(kindOf(`Error: ${stack}`, { isError: false })).toBe("leaked_stack");
});
