from datetime import date

from pricing import Customer, invoice_total


def bill(database_url: str) -> None:
    customers = [
        Customer("Bakery", "team", 3, date(2024, 5, 2), api_token="demo-4f9a1c"),
        Customer("Café", "gold", 12, date(2025, 1, 20), api_token="demo-77be02"),
    ]
    for customer in customers:
        print(customer.name, invoice_total(customer, months=12))


if __name__ == "__main__":
    bill("postgres://shop:demo-password@db.example.com/shop")
