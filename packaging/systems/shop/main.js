function price(plan) {
  return plan.rate.net;
}

console.log("pricing");
price("gold");
