// platformdirs on two pytest-xdist workers, with pytest-cov and the project's coverage floor.
import { agreesWithNative, PYTEST, pytest, pytestOptions, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "platformdirs",
  install: [
    ...sourceRelease("platformdirs", "4.9.6", [
      "pytest==9.0.3",
      "pytest-cov==7.1.0",
      "pytest-xdist==3.8.0",
      "appdirs",
      "covdefaults",
      "pytest-mock",
    ]),
    pytestOptions("-n 2 --cov=platformdirs --cov=tests"),
  ],
  // By design, Assay does not hold a few tests to the whole suite's coverage floor.
  narrowed: { command: [...PYTEST, "--cov-fail-under=0"] },
  runner: pytest,
  command: PYTEST,
  one: { id: "tests/test_main.py::test_run_as_module" },
  edit: { file: "src/platformdirs/unix.py", from: '"~/.cache"', to: '"~/.caches"' },
});
