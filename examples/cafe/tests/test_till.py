import pytest
from cafe.till import bill, price


@pytest.mark.parametrize(("drink", "cents"), [("espresso", 250), ("latte", 380), ("tea", 220)])
def test_plain_drink(drink, cents):
    assert price(drink) == cents


def test_extras_add_up():
    assert price("latte", "oat milk", "syrup") == 470


def test_names_ignore_case():
    assert price("Latte", "Oat Milk") == 420


class TestBill:
    def test_empty(self):
        assert bill([]) == 0

    def test_two_orders(self):
        assert bill([("tea",), ("espresso", "syrup")]) == 520
