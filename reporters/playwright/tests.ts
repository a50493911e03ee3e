// The parts of Playwright's reporter API that are used here.
import type { TestRef } from "../../protocol/events.ts";
import { nameOf } from "../../protocol/selection.ts";

export interface TestError {
  message?: string;
  stack?: string;
  /** What was thrown, if it was no error. */
  value?: string;
  cause?: TestError;
  location?: { file: string; line: number };
}

export interface Step {
  category: string;
  title: string;
  error?: TestError;
  steps: Step[];
}

export interface TestResult {
  status: string;
  retry: number;
  duration: number;
  errors: TestError[];
  steps: Step[];
  attachments: { name: string; path?: string; contentType: string }[];
}

export interface Suite {
  type: "root" | "project" | "file" | "describe";
  title: string;
  parent?: Suite;
  location?: { file: string };
  allTests(): TestCase[];
  project(): { name: string } | undefined;
}

export interface TestCase {
  id: string;
  title: string;
  parent: Suite;
  tags: string[];
  retries: number;
  expectedStatus: string;
  results: TestResult[];
  titlePath(): string[];
  outcome(): "skipped" | "expected" | "unexpected" | "flaky";
}

/** Outermost first. */
export const suitesOf = ({ parent }: { parent?: Suite }): Suite[] => (parent ? [...suitesOf(parent), parent] : []);

/** The spec file, even where a helper in another file declares the test. */
export const fileOf = (test: TestCase): string =>
  suitesOf(test).find(({ type }) => type === "file")?.location?.file ?? "";

export const titlesOf = (test: TestCase): string[] => [
  ...suitesOf(test).flatMap(({ type, title }) => (type === "describe" && title ? title : [])),
  test.title,
];

export const refOf = (test: TestCase): TestRef => ({
  file: fileOf(test),
  name: nameOf(titlesOf(test)),
  project: test.parent.project()?.name || undefined,
  key: test.id,
});
