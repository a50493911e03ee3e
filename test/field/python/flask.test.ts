// Flask: a src layout, warnings as errors, and tests that change the working folder and sys.path.
import { agreesWithNative, PYTEST, pytest, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "flask",
  install: sourceRelease("flask", "3.1.3", [
    "pytest==8.4.2",
    "click==8.2.1",
    "werkzeug==3.1.5",
    "asgiref",
    "greenlet",
    "python-dotenv",
  ]),
  runner: pytest,
  command: PYTEST,
  one: { id: "tests/test_json.py::test_jsonify_dicts" },
  edit: { file: "src/flask/json/provider.py", from: "return http_date(o)", to: "return o.isoformat()" },
});
