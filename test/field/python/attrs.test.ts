// attrs: Hypothesis, strict expected failures and the importlib import mode.
import { agreesWithNative, allBut, PYTEST, pytest, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "attrs",
  ci: true,
  install: [
    ...sourceRelease("attrs", "26.1.0", ["pytest==9.0.3", "hypothesis==6.152.1", "cloudpickle", "pympler"]),
    // On a busy machine, any example can miss a deadline.
    "sed -i.old 's/deadline=timedelta(milliseconds=400)/deadline=None/' tests/conftest.py",
  ],
  without: [
    allBut(
      "tests",
      "__init__.py",
      "conftest.py",
      "strategies.py",
      "utils.py",
      "test_dunders.py",
      "test_slots.py",
      "test_funcs.py",
      "test_validators.py",
    ),
  ],
  runner: pytest,
  command: PYTEST,
  one: { id: "tests/test_funcs.py::TestEvolve::test_empty" },
  edit: { file: "src/attr/_make.py", from: "return cls(**changes)", to: "raise NotImplementedError" },
});
