// Suites far larger or louder than the real projects.

/**
 * Test files that each hold `tests` functions with the same one-line `body`.
 * @param {{ files: number, tests: number, body: string }} shape
 */
export function generatedSuite({ files, tests, body }) {
  const source = Array.from({ length: tests }, (_, n) => `def test_case_${n}():\n    ${body}\n`).join("\n\n");
  return Object.fromEntries(Array.from({ length: files }, (_, n) => [`tests/test_module_${n}.py`, source]));
}

/** A statement that prints 1 MB, in lines of 100 bytes. */
export const printMegabyte = 'print(("x" * 99 + "\\n") * 10_000, end="")';
