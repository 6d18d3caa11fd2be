import { open } from "@tauri-apps/plugin-dialog";
import { type ComponentProps, type ReactNode, useState } from "react";
import type { Effect } from "../../bindings";
import { Button, Checkbox, Field, Input, Row, Select, useAction } from "../../kit";
import css from "./Connections.module.css";
import { CHANGES } from "./kinds";

interface Labelled {
  label: string;
  hint?: string;
  /** Takes the whole width of the form, instead of half. */
  wide?: boolean;
}

type TextProps = Labelled & ComponentProps<typeof Input> & { error?: ReactNode };
type Typed<Value> = Omit<TextProps, "value" | "onValue"> & { value: Value; onValue: (value: Value) => void };

export function TextField({ label, hint, wide, error, ...input }: TextProps) {
  return (
    <Field label={label} hint={hint} error={error} className={wide ? css.wide : undefined}>
      <Input spellCheck={false} {...input} />
    </Field>
  );
}

/** For names and addresses, which are often pasted with a space at one end. */
export function WordField({ onValue, ...field }: Typed<string>) {
  return <TextField {...field} onValue={(text) => onValue(text.trim())} />;
}

export function NumberField({ value, onValue, max, ...field }: Typed<number | null> & { max: number }) {
  const change = (text: string) => {
    if (/^\d*$/.test(text) && Number(text) <= max) onValue(Number(text) || null);
  };
  return <TextField {...field} inputMode="numeric" value={value || ""} onValue={change} />;
}

export function PortField({ value, onValue }: { value: number; onValue: (port: number) => void }) {
  return <NumberField label="Port" max={65_535} value={value} onValue={(port) => onValue(port ?? 0)} />;
}

export function PriceField({ value, onValue, ...field }: Typed<string>) {
  const [text, setText] = useState(value);
  const change = (typed: string) => {
    const parts = /^(\d{0,9})(?:[.,](\d{0,9}))?$/.exec(typed.trim());
    if (!parts) return;
    setText(typed);
    onValue(`${parts[1] || 0}${parts[2] ? `.${parts[2]}` : ""}`);
  };
  return <TextField {...field} inputMode="decimal" value={text} onValue={change} />;
}

export function FileField({
  label,
  hint,
  wide,
  value,
  onValue,
}: Labelled & Pick<Typed<string>, "value" | "onValue">) {
  const pick = useAction(() => open({ title: label }), { onSuccess: (picked) => picked && onValue(picked) });
  return (
    <Field label={label} hint={hint} className={wide ? css.wide : undefined}>
      <Row>
        <Input value={value} onValue={onValue} spellCheck={false} />
        <Button onClick={() => pick.mutate()}>Choose…</Button>
      </Row>
    </Field>
  );
}

export function ChoiceField<T extends string>({
  label,
  hint,
  wide,
  ...select
}: Labelled & ComponentProps<typeof Select<T>>) {
  return (
    <Field label={label} hint={hint} className={wide ? css.wide : undefined}>
      <Select {...select} />
    </Field>
  );
}

export function ClassField(props: { value: Effect; onChange: (effect: Effect) => void }) {
  const hint = "Payments, permissions and deployments are Critical risk. The others are High.";
  return <ChoiceField label="What it does" hint={hint} wide options={CHANGES} {...props} />;
}

export function TickField(props: ComponentProps<typeof Checkbox>) {
  return (
    <div className={css.wide}>
      <Checkbox {...props} />
    </div>
  );
}
