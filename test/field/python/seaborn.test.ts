// seaborn's statistics, on pandas, NumPy and Matplotlib, with pytest 7.
import { agreesWithNative, allBut, PYTEST, pytest, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "seaborn",
  install: sourceRelease("seaborn", "0.13.2", ["pytest==7.4.4", "pandas==2.2.3", "numpy==2.2.6", "matplotlib==3.9.4"]),
  without: ["doc", allBut("tests", "__init__.py", "conftest.py", "_stats", "test_algorithms.py")],
  runner: pytest,
  command: PYTEST,
  one: { id: "tests/_stats/test_aggregation.py::TestAgg::test_default" },
  edit: { file: "seaborn/_stats/aggregation.py", from: "{var: self.func}", to: '{var: "max"}' },
});
