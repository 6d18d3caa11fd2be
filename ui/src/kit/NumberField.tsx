/** Number fields. Each saves what was typed, or says why not and blocks the saving of its dialog or page. */
import type { ReactNode } from "react";
import { Field, Input } from "./Field";
import { Unfit, useTypedNumber, wholeNumber } from "./typedNumbers";

export interface NumberProps<Value> {
  label: string;
  /** Tells fields with one label apart. */
  name?: string;
  hint?: ReactNode;
  title?: string;
  placeholder?: string;
  className?: string;
  /** Null is an empty field. */
  value: Value | null;
  onChange: (value: Value | null) => void;
}

export function NumberField<Value extends string | number>({
  label,
  name,
  hint,
  className,
  value,
  fit,
  onChange,
  ...input
}: NumberProps<Value> & { fit: (number: string | null) => Value | null }) {
  const { ref, text, cause, type } = useTypedNumber({
    label,
    name,
    value,
    written: String(value ?? ""),
    fit,
    onChange,
  });
  return (
    <Field label={label} hint={hint} error={cause} className={className}>
      <Input ref={ref} inputMode="decimal" spellCheck={false} value={text} onValue={type} {...input} />
    </Field>
  );
}

interface CountProps extends NumberProps<number> {
  least?: number;
  most?: number;
  required?: boolean;
}

export function CountField({ least = 1, most = 1_000_000_000, required, ...field }: CountProps) {
  const fit = (number: string | null) =>
    number === null && !required ? null : wholeNumber(number, least, most);
  return <NumberField {...field} fit={fit} />;
}

/** An amount stays text, so that no rounding touches it. */
export function AmountField({ required, ...field }: NumberProps<string> & { required?: boolean }) {
  const fit = (number: string | null) => {
    if (number?.startsWith("-") ?? required) throw new Unfit("Type an amount of 0 or more, such as 2.50.");
    return number;
  };
  return <NumberField {...field} fit={fit} />;
}
