printf 'def total():\n    return 1\n\n\ndef old_total():\n    return 2\n' >pricing.py
printf 'from pricing import total\n\nif __name__ == "__main__":\n    print(total())\n' >shop.py
