// Starlette: anyio's plugin runs each test on asyncio and on Trio, and warnings are errors.
import { agreesWithNative, PYTEST, pytest, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "starlette",
  install: sourceRelease("starlette", "1.0.0", [".[full]", "pytest==9.0.2", "trio==0.33.0"]),
  // It tests file permissions, which do not hold for root.
  without: ["tests/test_staticfiles.py"],
  runner: pytest,
  command: PYTEST,
  one: { id: "tests/test_concurrency.py::test_iterate_in_threadpool[trio]" },
  edit: { file: "starlette/responses.py", from: 'media_type = "text/html"', to: 'media_type = "text/xhtml"' },
});
