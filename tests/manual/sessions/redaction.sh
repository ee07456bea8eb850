cat >login.py <<'END'
def connect(user, password):
    url = f"postgres://{user}:{password}@db/shop"
    raise ConnectionError(f"refused {password}")


connect("ana", "-".join(["correct", "horse", "42"]))
END
git init --quiet
