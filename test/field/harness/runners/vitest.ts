import { jest } from "./jest.ts";
import { fileOf, filesOf, namePattern, type Runner } from "./runner.ts";

/** Vitest writes Jest's format. It takes the file of a type test for its outermost suite, in reports and in `-t`. */
export const vitest: Runner = {
  reporting: (file) => ({ args: ["--reporter=default", "--reporter=json", `--outputFile.json=${file}`] }),
  naming: (ids) => [...filesOf(ids), "-t", namePattern(ids).replace("^", "^(\\S+\\.test-d\\.ts )?")],
  read: (report, relative) =>
    jest.read(report, relative).map(({ id, outcome }) => ({ id: id.replace(`::${fileOf(id)} > `, "::"), outcome })),
};
