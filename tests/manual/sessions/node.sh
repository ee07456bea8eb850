cat >shop.js <<'END'
function total(order) {
  return order.items.length;
}

total({ id: 7 });
END
git init --quiet
