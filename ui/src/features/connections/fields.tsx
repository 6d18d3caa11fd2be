import { open } from "@tauri-apps/plugin-dialog";
import type { ComponentProps, ReactNode } from "react";
import type { Effect } from "../../bindings";
import { AmountField, Button, Checkbox, CountField, Field, Input, Row, Select, useAction } from "../../kit";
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

export function PortField({ value, onValue }: { value: number; onValue: (port: number) => void }) {
  return (
    <CountField
      label="Port"
      required
      most={65_535}
      value={value}
      onChange={(port) => onValue(port ?? value)}
    />
  );
}

export function PriceField({ label, value, onValue }: Typed<string>) {
  return <AmountField label={label} required value={value} onChange={(price) => onValue(price ?? value)} />;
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
  error,
  ...select
}: Labelled & ComponentProps<typeof Select<T>> & { error?: ReactNode }) {
  return (
    <Field label={label} hint={hint} error={error} className={wide ? css.wide : undefined}>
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
