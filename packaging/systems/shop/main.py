import pricing


def checkout(plan: str) -> None:
    print("pricing", flush=True)
    print(pricing.price(plan))


checkout("gold")
