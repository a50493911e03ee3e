// Some of SQLAlchemy's tests, on SQLite. Its plugin rebuilds the collected classes, one for each database.
import { agreesWithNative, allBut, PYTEST, pytest, sourceRelease } from "../harness/index.ts";

agreesWithNative({
  name: "sqlalchemy",
  install: sourceRelease("sqlalchemy", "2.0.49", ["pytest==9.0.3"]),
  without: [
    "doc",
    allBut("test", "*.py", "orm", "sql"),
    allBut("test/orm", "_*", "test_scoping.py", "test_session.py"),
    allBut("test/sql", "_*", "test_case_statement.py", "test_insert_exec.py"),
  ],
  runner: pytest,
  command: PYTEST,
  one: { id: "test/orm/test_scoping.py::ScopedSessionTest::test_basic" },
  edit: { file: "lib/sqlalchemy/sql/compiler.py", from: 'x += "END"', to: 'x += "FINISH"' },
});
