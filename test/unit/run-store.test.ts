import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Cache } from "../../src/system/cache.ts";
import { RunStore } from "../../src/system/run-store.ts";
import { Project } from "../support/index.ts";

const privateCache = () => new Cache(new Project({}, []).env);

test("a root keeps its latest runs, and does not push out another's", () => {
  const cache = privateCache();
  const [busy, quiet] = [new RunStore({ root: "busy", cache }), new RunStore({ root: "quiet", cache })];
  const kept = quiet.save("tests", {});
  for (let n = 0; n < 60; n++) busy.save("tests", { n });
  // Runs are ordered by file time, which is coarser than this loop.
  const earlier = new Date(Date.now() - 1000);
  for (const name of readdirSync(cache.folder("runs"))) utimesSync(join(cache.folder("runs"), name), earlier, earlier);
  const last = { id: String(busy.save("tests", { n: 60 })), kind: "tests" };

  expect(busy.list().length).toBeLessThanOrEqual(20);
  expect(busy.list()[0]).toEqual(last);
  expect(busy.load(last)).toEqual({ n: 60 });
  expect(quiet.list()).toEqual([{ id: kept, kind: "tests" }]);
});

test("the runs of all roots together are bounded", () => {
  const cache = privateCache();
  for (let n = 0; n < 230; n++) new RunStore({ root: `root-${n}`, cache }).save("tests", {});
  expect(readdirSync(cache.folder("runs"))).toHaveLength(200);
});
