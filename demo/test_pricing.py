from datetime import date

from pricing import Customer, invoice_total


def test_a_team_pays_for_each_seat() -> None:
    assert invoice_total(Customer("Bakery", "team", 2, date(2024, 5, 2), ""), months=1) == 17
