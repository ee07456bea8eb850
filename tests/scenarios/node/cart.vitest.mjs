import { describe, expect, test } from "vitest";
import { fail } from "./cart.cjs";

let tries = 0;

describe("cart", () => {
  test("throws as it should", () => expect(() => fail(1)).toThrow());
  test.fails("is known to fail", () => fail(2));
  test("passes when tried again", { retry: 1 }, () => void (tries++ || fail(3)));
  test("totals", () => {
    const doubled = 42;
    expect([doubled]).toEqual([43]);
  });
});
