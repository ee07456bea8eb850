from dataclasses import dataclass
from datetime import date
from decimal import Decimal

RATES = {"free": Decimal("0"), "team": Decimal("8.50")}


@dataclass
class Customer:
    name: str
    plan: str
    seats: int
    since: date
    api_token: str


def unit_price(customer: Customer) -> Decimal:
    """What one seat costs each month."""
    return RATES[customer.plan]


def invoice_total(customer: Customer, months: int) -> Decimal:
    return unit_price(customer) * customer.seats * months
