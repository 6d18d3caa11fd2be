import { useState } from "react";
import { flushSync } from "react-dom";
import { Field, Input, type NumberProps, Select, Unfit, useTypedNumber } from "../../../kit";
import { unitFor, UNITS } from "../../plan/words";
import css from "./fields.module.css";

const LONGEST_SPAN = 3660 * UNITS[0].ms;

/** A length of time, in milliseconds. */
export function SpanField({ label, hint, placeholder = "No limit", value, onChange }: NumberProps<number>) {
  // The unit stays while its number is typed, and follows the value when that changes in another way, as by undo.
  const [last, setLast] = useState<{ unit: number; value: number | null }>({
    unit: UNITS[2].ms,
    value: null,
  });
  const unit = value === null || value === last.value ? last.unit : unitFor(value).ms;
  const { ref, text, cause, type } = useTypedNumber({
    label,
    value,
    written: value === null ? "" : String(value / unit),
    fit(number) {
      const span = number === null ? null : Math.round(Number(number) * unit);
      if (span !== null && (span < 0 || span > LONGEST_SPAN))
        throw new Unfit("Type a time of up to ten years.");
      return span;
    },
    onChange(next) {
      setLast({ unit, value: next });
      onChange(next);
    },
  });
  const choose = (ms: string) => {
    flushSync(() => setLast({ unit: Number(ms), value }));
    type(text);
  };
  return (
    <div className={css.span}>
      <Field label={label} hint={hint} error={cause}>
        <Input ref={ref} inputMode="decimal" placeholder={placeholder} value={text} onValue={type} />
      </Field>
      <Select
        aria-label={`Unit of “${label}”`}
        value={String(unit)}
        options={UNITS.toReversed().map(({ ms, noun }) => ({ value: String(ms), label: `${noun}s` }))}
        onChange={choose}
      />
    </div>
  );
}
