mkdir shop
printf 'import shop.web\n' >shop/cart.py
printf 'import shop.cart\n\n\ndef show():\n    import shop.tax\n' >shop/web.py
printf 'RATE = 21\n' >shop/tax.py
