const { fail } = require("./cart.cjs");

jest.retryTimes(1);
let tries = 0;

describe("cart", () => {
  test("throws as it should", () => expect(() => fail(1)).toThrow());
  test.failing("is known to fail", () => fail(2));
  test("passes when tried again", () => void (tries++ || fail(3)));
  test("totals", () => {
    const doubled = 42;
    expect([doubled]).toEqual([43]);
  });
});
