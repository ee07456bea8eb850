const assert = require("node:assert");
const { fail } = require("./cart.cjs");

let tries = 0;

describe("cart", function () {
  this.retries(1);
  it("throws as it should", () => assert.throws(() => fail(1)));
  it("logs and passes", () => console.error(new Error("expected")));
  it("passes when tried again", () => void (tries++ || fail(3)));
  it("totals", () => {
    const doubled = 42;
    assert.deepStrictEqual([doubled], [43]);
  });
});
