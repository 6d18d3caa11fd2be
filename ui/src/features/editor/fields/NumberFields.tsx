import { useState } from "react";
import { Field, Input, Select } from "../../../kit";
import { unitFor, UNITS } from "../../plan/words";
import css from "./fields.module.css";
import { readNumber, useTyped } from "./useTyped";

const LONGEST_SPAN = 3660 * UNITS[0].ms;

interface NumberFieldProps {
  label: string;
  hint?: string;
  placeholder?: string;
  value: number | null;
  onChange: (value: number | null) => void;
}

/** Text that is no such number is marked, and leaves the value as it was. */
export function CountField({
  label,
  hint,
  placeholder,
  value,
  most,
  onChange,
}: NumberFieldProps & { most: number }) {
  const [text, keep] = useTyped(value, (it) => it?.toString() ?? "");
  const fits = (typed: string) => /^\d*$/.test(typed.trim()) && Number(typed) <= most;
  const type = (typed: string) => {
    const next = fits(typed) ? readNumber(typed) : value;
    keep(typed, next);
    if (next !== value) onChange(next);
  };
  return (
    <Field
      label={label}
      hint={hint}
      error={!fits(text) && `Type a whole number up to ${most.toLocaleString("en")}.`}
    >
      <Input inputMode="numeric" placeholder={placeholder} value={text} onValue={type} />
    </Field>
  );
}

/** A length of time, in milliseconds. */
export function SpanField({ label, hint, placeholder = "No limit", value, onChange }: NumberFieldProps) {
  const [emptyUnit, setEmptyUnit] = useState<number>(UNITS[2].ms);
  const [{ text, unit }, keep] = useTyped(value, (span) => {
    const ms: number = span === null ? emptyUnit : unitFor(span).ms;
    return { text: span === null ? "" : String(span / ms), unit: ms };
  });
  const spanOf = (typed: string, ms: number) => {
    const span = Math.round((readNumber(typed) ?? -1) * ms);
    return typed.trim() === "" ? null : span >= 0 && span <= LONGEST_SPAN ? span : undefined;
  };
  const change = (typed: string, ms: number) => {
    const span = spanOf(typed, ms);
    const next = span === undefined ? value : span;
    keep({ text: typed, unit: ms }, next);
    setEmptyUnit(ms);
    if (next !== value) onChange(next);
  };
  return (
    <div className={css.span}>
      <Field
        label={label}
        hint={hint}
        error={spanOf(text, unit) === undefined && "Type a number, up to ten years."}
      >
        <Input
          inputMode="decimal"
          placeholder={placeholder}
          value={text}
          onValue={(typed) => change(typed, unit)}
        />
      </Field>
      <Select
        aria-label={`Unit of “${label}”`}
        value={String(unit)}
        options={UNITS.toReversed().map(({ ms, noun }) => ({ value: String(ms), label: `${noun}s` }))}
        onChange={(ms) => change(text, Number(ms))}
      />
    </div>
  );
}
