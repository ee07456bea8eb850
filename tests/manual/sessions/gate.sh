mkdir shop
printf 'import shop.web\n' >shop/pricing.py
printf 'def show():\n    pass\n' >shop/web.py
