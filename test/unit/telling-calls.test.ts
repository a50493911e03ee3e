import { expect, test } from "vitest";
import type { Call } from "../../src/model/inspection.ts";
import type { Failure } from "../../src/model/results.ts";
import { FoldedTree } from "../../src/render/call-tree.ts";

const call = (name: string, returned: string, calls: Call[] = [], more: Partial<Call> = {}): Call => ({
  ...{ name, file: "a.py", span: [1, 2], args: { n: "1" }, returned, calls },
  ...more,
});
const noise = (prefix: string) => Array.from({ length: 6 }, (_, n) => call(`${prefix}${n}`, `${n}`));

function shown(calls: Call[], count: number, message = "assert False"): string[] {
  const failure = { message, at: { file: "t.py", line: 9 } } as Failure;
  const lines = new FoldedTree({ test: "t.py::t", calls }, failure).lines(count, { argument: 40, result: 60 });
  return lines.map((line) => line.replace(/\(.*/, ""));
}

test("the call at the failing line comes before those above and after it", () => {
  const calls = [3, 9, 12].map((from) => call(`at${from}`, "0", noise("x"), { from }));
  expect(shown(calls, 1)).toEqual(["… at3", "line 9: at9", "… at12"]);
});

test("a result is followed down to the call that made it", () => {
  const made = call("render", "'-3'", [call("number", "'-3'"), ...noise("y")]);
  const calls = [call("dump", "'-3\\n'", [...noise("a"), made, ...noise("b")], { from: 9 })];
  expect(shown(calls, 3).filter((line) => !line.includes("…"))).toEqual(["line 9: dump", " render", "  number"]);
});

test("a result that is only in the actual value is reached, past calls that merely lead to it", () => {
  const deep = ["c", "b", "a"].reduce(
    (inner, name) => call(name, "None", [inner, ...noise(name)]),
    call("bad", "'[[x]]'"),
  );
  const calls = [call("run", "None", [call("good", "'usage'"), deep, ...noise("z")], { from: 9 })];
  const lines = shown(calls, 5, "assert 'usage [[x]]' == 'usage [x]'");
  expect(lines.filter((line) => !line.includes("…"))).toEqual(["line 9: run", " via a > b > c:", "  bad"]);
});

test("recursion does not fill the reply, and the whole tree still has it", () => {
  const deep = Array.from({ length: 30 }).reduce<Call>(
    (inner, _, n) => call("down", `${n}`, [inner]),
    call("down", "x"),
  );
  expect(shown([deep], 60)).toHaveLength(8);
  expect(shown([deep], Infinity)).toHaveLength(31);
});
