import { useState } from "react";

/**
 * What a person typed for a value, such as "2.50" on the way to 2.5. It is kept for as long as the value is
 * the one that it gave, and is written afresh when the value changes in another way, as by undo.
 */
export function useTyped<Value, Typed>(value: Value, write: (value: Value) => Typed) {
  const [last, setLast] = useState<{ typed: Typed; value: Value } | null>(null);
  const typed = last && Object.is(last.value, value) ? last.typed : write(value);
  return [typed, (next: Typed, gives: Value) => setLast({ typed: next, value: gives })] as const;
}

/** A number as people type one, or null. A lone comma is a decimal point, unless three digits follow it. */
export function readNumber(text: string): number | null {
  const plain = text.trim().replace(/^(-?\d+),(\d{1,2})$/, "$1.$2");
  return /^-?(\d+\.?\d*|\.\d+)$/.test(plain) && plain.replace(/\D/g, "").length <= 15 ? Number(plain) : null;
}
