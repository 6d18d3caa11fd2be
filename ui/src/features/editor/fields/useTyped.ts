import { useState } from "react";

/**
 * What a person typed for a value, such as "Due date" for the name due_date. It is kept for as long as the value is
 * the one that it gave, and is written afresh when the value changes in another way, as by undo.
 */
export function useTyped<Value, Typed>(value: Value, write: (value: Value) => Typed) {
  const [last, setLast] = useState<{ typed: Typed; value: Value } | null>(null);
  const typed = last && Object.is(last.value, value) ? last.typed : write(value);
  return [typed, (next: Typed, gives: Value) => setLast({ typed: next, value: gives })] as const;
}
