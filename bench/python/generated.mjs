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

/**
 * So many modules of 100 functions, each with a file of 100 tests. A test goes through three functions.
 * @param {number} files
 */
export function callingSuite(files) {
  /** @param {(n: number) => string} each */
  const hundred = (each) => Array.from({ length: 100 }, (_, n) => each(n)).join("\n\n");
  const source = `from shop.base import twice\n\n${hundred((n) => `def price_${n}(net):\n    return twice(net) + ${n}\n`)}`;
  const tests = hundred((n) => `def test_price_${n}():\n    assert module.price_${n}(1) == ${n + 2}\n`);
  return Object.fromEntries([
    ["pytest.ini", "[pytest]\ntestpaths = tests\npythonpath = .\n"],
    ["shop/base.py", "def add(a, b):\n    return a + b\n\n\ndef twice(a):\n    return add(a, a)\n"],
    ...Array.from({ length: files }, (_, n) => [
      [`shop/module_${n}.py`, source],
      [`tests/test_module_${n}.py`, `from shop import module_${n} as module\n\n${tests}`],
    ]).flat(),
  ]);
}
