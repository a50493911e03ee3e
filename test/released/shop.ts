import { source } from "../support/index.ts";

/** A Python project with every outcome of a test, and a finding for each checker. */
export const SHOP = {
  "pyproject.toml": "[tool.ruff]\n[tool.ty]\n",
  "till.py": source`
    import os
    LIMIT: int = "none"

    def price(table, item):
        return table[item]

    def total(table, item):
        return price(table, item)

    def refund():
        return 0
  `,
  "test_till.py": source`
    import warnings

    import pytest

    from till import total


    class TestTotal:
        def test_known(self):
            warnings.warn("prices are old")
            assert total({"tea": 2}, "tea") == 2


    def test_unknown():
        table = {"tea": 2}
        print("looking for milk")
        assert total(table, "milk") == 1


    def test_receipt():
        assert ["tea", "milk", "cake"] == ["tea", "oats", "cake"]


    @pytest.fixture
    def drawer():
        raise OSError("stuck") from KeyError("key")


    def test_drawer(drawer):
        pass


    @pytest.mark.skip
    def test_skipped():
        pass


    @pytest.mark.xfail
    @pytest.mark.parametrize("holds", [True, False])
    def test_doubtful(holds):
        assert holds
  `,
};
