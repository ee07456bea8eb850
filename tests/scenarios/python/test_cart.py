def test_totals():
    doubled = 42
    assert doubled == 43
