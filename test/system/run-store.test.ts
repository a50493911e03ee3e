import { readdirSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { cacheFolder } from "../../src/system/cache.ts";
import { RunStore } from "../../src/system/run-store.ts";
import { Project } from "../support/index.ts";

function usePrivateCache(): void {
  vi.stubEnv("XDG_CACHE_HOME", new Project({}, []).cache);
  onTestFinished(() => void vi.unstubAllEnvs());
}

test("a root keeps its latest runs, and does not push out another's", async () => {
  usePrivateCache();
  const [busy, quiet] = [new RunStore("busy"), new RunStore("quiet")];
  const kept = quiet.save("tests", {});
  for (let n = 0; n < 60; n++) busy.save("tests", { n });
  // Runs are ordered by file time, which is coarser than this loop.
  await new Promise((resolve) => setTimeout(resolve, 20));
  const last = { id: String(busy.save("tests", { n: 60 })), kind: "tests" };

  expect(busy.list().length).toBeLessThanOrEqual(20);
  expect(busy.list()[0]).toEqual(last);
  expect(busy.load(last)).toEqual({ n: 60 });
  expect(quiet.list()).toEqual([{ id: kept, kind: "tests" }]);
});

test("the runs of all roots together are bounded", () => {
  usePrivateCache();
  for (let n = 0; n < 230; n++) new RunStore(`root-${n}`).save("tests", {});
  expect(readdirSync(cacheFolder("runs"))).toHaveLength(200);
});
