RATES = {"basic": 5}


def price(plan: str) -> int:
    return RATES[plan]
