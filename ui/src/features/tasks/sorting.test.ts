import assert from "node:assert/strict";
import { test } from "vitest";
import { arranged, type Order } from "./sorting";

const ITEMS = [
  { id: "a", name: "Order 10", description: "Zürich", details: { amount: 9.5 } },
  { id: "b", name: "Order 9", description: "", details: {} },
  { id: "c", name: "order 11", description: "", details: { amount: 9.25 } },
];

function ids(search: string, order: Order | null) {
  return arranged(ITEMS, search, order)
    .map(({ id }) => id)
    .join("");
}

test("items are found by every word, whatever the accents, and sorted as numbers", () => {
  assert.equal(ids(" zurich ORDER ", null), "a");
  assert.equal(ids("9.25", null), "c");
  assert.equal(ids("", { detail: null, isDescending: false }), "bac");
  assert.equal(ids("", { detail: "amount", isDescending: false }), "cab");
  assert.equal(ids("", { detail: "amount", isDescending: true }), "acb");
  assert.equal(ids("", null), "abc");
});
