// Every use of node:test's private API. Its reporters cannot list tests or select them by full name. They also get
// no events from a file in a busy loop, nor from any other file while they wait for that one.
import { createHook } from "node:async_hooks";

export interface TestFailure extends Error {
  failureType?: string;
}

/** A test, a suite, a hook or the root, which has no parent. */
export interface Test {
  name: string;
  parent: Test | null;
  subtests: Test[];
  hooks: Record<string, unknown[]>;
  buildSuite?: Promise<unknown>;
  fn: () => unknown;
  timeout: number | null;
  loc?: { file?: string; line?: number };
  passed: boolean;
  skipped: boolean;
  isTodo: boolean;
  /** Node's own filters left it out. */
  filtered?: boolean;
  message?: string;
  error: TestFailure | null;
}

export interface Watcher {
  declared(test: Test): void;
  /** A test or hook is about to run. */
  starting(test: Test): void;
  /** A suite is about to run, and all the tests in it are known. */
  entering(suite: Test): void;
  /** Node attributes an error to a test. The test stores only its first error. */
  blamed(test: Test, error: TestFailure): void;
  /** May be called more than once. */
  ended(test: Test): void;
}

export const isSuite = (test: Test): boolean => test.constructor.name === "Suite";
export const isHook = (test: Test): boolean => test.constructor.name === "TestHook";
export const titlesOf = (test: Test): string[] => (test.parent ? [...titlesOf(test.parent), test.name] : []);
export const testsIn = (test: Test): Test[] => (isSuite(test) ? test.subtests.flatMap(testsIn) : [test]);

export const isFilteredOut = (test: Test): boolean =>
  Boolean(test.filtered) ||
  (test.skipped && /^(test name does not match pattern|'only' option not set)$/.test(test.message ?? ""));

export function skip(test: Test): void {
  test.fn = () => {};
  test.skipped = true;
}

type Method = (this: Test, ...args: unknown[]) => unknown;

function around(
  prototype: object,
  name: string,
  wrapper: (test: Test, proceed: () => unknown, first: unknown) => unknown,
): void {
  const methods = prototype as Record<string, Method>;
  const original = methods[name];
  methods[name] = function (...args) {
    return wrapper(this, () => original?.apply(this, args), args[0]);
  };
}

/** Tests are async resources, so the first one created reveals their class. */
export function watchTests(watcher: Watcher): void {
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test" || !("createSubtest" in resource)) return;
      hook.disable();
      patch(Object.getPrototypeOf(resource), watcher);
    },
  }).enable();
}

function patch(prototype: object, watcher: Watcher): void {
  let suitesPatched = false;
  around(prototype, "createSubtest", (_parent, proceed) => {
    const test = proceed() as Test;
    if (isSuite(test) && !suitesPatched) {
      suitesPatched = true;
      around(Object.getPrototypeOf(test), "run", async (suite, run) => {
        await built(suite);
        watcher.entering(suite);
        return run();
      });
    }
    watcher.declared(test);
    return test;
  });
  around(prototype, "run", (test, proceed) => {
    if (test.parent || isHook(test)) watcher.starting(test);
    return proceed();
  });
  around(prototype, "fail", (test, proceed, error) => {
    watcher.blamed(test, error as TestFailure);
    return proceed();
  });
  // The next test may start before postRun returns.
  around(prototype, "addReadySubtest", (_parent, proceed, test) => {
    watcher.ended(test as Test);
    return proceed();
  });
  around(prototype, "postRun", (test, proceed) => {
    proceed();
    if (!isHook(test)) watcher.ended(test);
  });
}

async function built(suite: Test): Promise<void> {
  await suite.buildSuite;
  for (const inner of suite.subtests.filter(isSuite)) await built(inner);
}
