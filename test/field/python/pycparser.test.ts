// pycparser: plain `python -m unittest`, with no pytest installed and no task file.
import { agreesWithNative, sourceRelease, unittest } from "../harness/index.ts";

agreesWithNative({
  name: "pycparser",
  ci: true,
  install: sourceRelease("pycparser", "3.0", []),
  runner: unittest,
  command: [".venv/bin/python", "-m", "unittest"],
  one: { id: "tests/test_c_generator.py::TestCtoC::test_trivial_decls" },
  edit: { file: "pycparser/c_generator.py", from: 'return "break;"', to: 'return "continue;"' },
});
