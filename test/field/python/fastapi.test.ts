// FastAPI's dependency and security tests, with inline-snapshot, pytest-sugar and pytest-timeout.
import { agreesWithNative, allBut, PYTEST, pytest, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "fastapi",
  ci: true,
  install: sourceRelease("fastapi", "0.135.3", [
    "pytest==9.0.3",
    "anyio[trio]",
    "httpx",
    "inline-snapshot",
    "pytest-sugar",
    "pytest-timeout",
    "python-multipart",
  ]),
  without: ["docs", "scripts", allBut("tests", "__init__.py", "utils.py", "test_dependency_*", "test_security_*")],
  runner: pytest,
  command: PYTEST,
  one: { id: "tests/test_dependency_cache.py::test_sub_counter" },
  edit: {
    file: "fastapi/security/utils.py",
    from: "return scheme, param.strip()",
    to: "return scheme, param.upper()[1:]",
  },
});
