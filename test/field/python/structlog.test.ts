// structlog, shuffled by pytest-randomly, with pytest-asyncio and time-machine.
import { agreesWithNative, PYTEST, pytest, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "structlog",
  install: [
    ...sourceRelease("structlog", "25.5.0", [
      "pytest==8.4.2",
      "pytest-randomly==4.0.1",
      "pytest-asyncio",
      "simplejson",
      "time-machine",
    ]),
    // One seed, so that both sides run in one order.
    `sed -i.old 's/^addopts = \\[/&"--randomly-seed=7", /' pyproject.toml`,
  ],
  // Its tests pass only in the order that they are written in.
  without: ["tests/test_dev.py"],
  runner: pytest,
  command: PYTEST,
  one: { id: "tests/test_contextvars.py::TestContextvars::test_bind" },
  edit: { file: "src/structlog/_log_levels.py", from: 'event_dict["level"] =', to: 'event_dict["severity"] =' },
});
