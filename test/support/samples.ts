import { source } from "./project.ts";

/** Two passes, a skip, and a failure on line 11. */
export const BASKET = {
  "pytest.ini": "[pytest]\n",
  "tests/test_basket.py": source`
    import pytest

    def test_sum():
        assert sum([1, 2]) == 3

    def test_empty():
        assert sum([]) == 0

    def test_discount():
        price = 100 - 10
        assert price == 85

    @pytest.mark.skip(reason="no tax table yet")
    def test_tax():
        pass
  `,
};
