// A workspace made by `uv init`: an application at the root, a library inside it, and one environment for both.
import { agreesWithNative, pytest, source } from "../harness/index.ts";

agreesWithNative({
  name: "uv-workspace",
  ci: true,
  install: [
    "uv init --package --name till --no-workspace --vcs none --no-pin-python",
    "uv init --lib packages/price --vcs none --no-pin-python",
    "uv add price && uv add --dev pytest==9.0.3",
  ],
  files: {
    "packages/price/src/price/__init__.py": source`
      def with_tax(cents):
          return round(cents * 1.2)
    `,
    "packages/price/tests/test_price.py": source`
      import pytest
      from price import with_tax

      @pytest.mark.parametrize(("cents", "expected"), [(0, 0), (100, 120)])
      def test_with_tax(cents, expected):
          assert with_tax(cents) == expected
    `,
    "src/till/__init__.py": source`
      from price import with_tax

      def total(items):
          return sum(map(with_tax, items))
    `,
    "tests/test_till.py": source`
      from till import total

      def test_empty():
          assert total([]) == 0

      def test_total():
          assert total([100, 200]) == 360
    `,
  },
  runner: pytest,
  command: ["uv", "run", "--no-sync", "pytest"],
  one: { id: "tests/test_till.py::test_total" },
  edit: { file: "packages/price/src/price/__init__.py", from: "1.2", to: "1.75" },
});
