"""Prices are in cents."""

DRINKS = {"espresso": 250, "latte": 380, "tea": 220}
EXTRAS = {"oat milk": 40, "syrup": 50}


def price(drink, *extras):
    total = DRINKS[drink.lower()]
    for extra in extras:
        total += EXTRAS[extra]
    return total


def bill(orders):
    return sum(price(*order) for order in orders)
