import fc from "fast-check";
import { expect, test } from "vitest";
import { type Condition, readCheck, type Reference, TEST_NAMES, TESTS, writeCheck } from "./expressions";

const key = fc.constantFrom("text", "row-count", "0", "Preis in €", "and");
const reference = fc.oneof<fc.Arbitrary<Reference>[]>(
  fc.record({ from: fc.constant("input"), name: key }),
  fc.record({ from: fc.constant("step"), id: key, path: fc.array(key, { maxLength: 3 }) }),
  fc.record({ from: fc.constant("this step"), path: fc.array(key, { maxLength: 3 }) }),
);
const condition = fc
  .record({
    subject: reference,
    test: fc.constantFrom(...TEST_NAMES),
    value: fc.oneof(fc.string(), fc.constant('a" and $s {{'), fc.integer(), reference),
  })
  .map((it): Condition => (TESTS[it.test].operand === "none" ? { ...it, value: "" } : it))
  // These two are the same formulas as "is empty" and "is not empty".
  .filter(({ test, value }) => value !== 0 || (test !== "counts" && test !== "longer"));

test("a check built in words reads back as the same words", () => {
  const property = fc.property(fc.array(condition, { minLength: 1, maxLength: 3 }), (conditions) => {
    expect(readCheck(writeCheck(conditions))).toEqual(conditions);
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test("checks as agents write them are put in words, and no other formula is passed off as simpler", () => {
  expect(readCheck("{{ output.text|length>0 }}")).toEqual([
    { subject: { from: "this step", path: ["text"] }, test: "filled", value: "" },
  ]);
  for (const formula of [
    "output.a > 1 or true",
    "not output.a == 1",
    "output.a > 1 + 1",
    "output.a | int > 1",
    "other == 1",
  ]) {
    expect(readCheck(formula)).toBeNull();
  }
});
