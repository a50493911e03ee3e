// more-itertools' doctests, and its recipes' unittest classes with subtests.
import { agreesWithNative, PYTEST, pytest, pytestOptions, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "more-itertools",
  // The tests of primes take twenty seconds.
  install: [
    ...sourceRelease("more-itertools", "11.0.2", ["pytest==9.0.3"]),
    pytestOptions("--doctest-modules --deselect tests/test_recipes.py::PrimeFunctionTests"),
  ],
  // With its task files, it would run under unittest.
  without: ["Makefile", "tox.ini", ".github", "docs", "setup.py", "tests/test_more.py"],
  // Assay reruns failures by name, and pytest rewrites the asserts of a named file, which leaves a .pyc of its own.
  runner: { ...pytest, lastFailed: ["--last-failed", "more_itertools/recipes.py", "tests/test_recipes.py"] },
  command: PYTEST,
  one: { id: "more_itertools/recipes.py::more_itertools.recipes.take" },
  edit: {
    file: "more_itertools/recipes.py",
    from: "return sum(map(pred, iterable))",
    to: "return 1 + sum(map(pred, iterable))",
  },
});
