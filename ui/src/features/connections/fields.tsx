import { open } from "@tauri-apps/plugin-dialog";
import { type ComponentProps, type ReactNode, useState } from "react";
import { Button, Field, Input, Row, Select, TextArea, useAction } from "../../kit";
import css from "./Connections.module.css";
import { joinCommand, splitCommand, splitVariables } from "./typed";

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

export function CommandField({ value, onValue, ...field }: Typed<string[]>) {
  const [text, setText] = useState(() => joinCommand(value));
  const change = (typed: string) => {
    setText(typed);
    onValue(splitCommand(typed));
  };
  return <TextField {...field} value={text} onValue={change} />;
}

export function VariablesField({ label, hint, value, onValue }: Typed<Record<string, string>>) {
  const lines = Object.entries(value).map(([name, text]) => `${name}=${text}`);
  return (
    <Field label={label} hint={hint} className={css.wide}>
      <TextArea
        spellCheck={false}
        defaultValue={lines.join("\n")}
        onValue={(text) => onValue(splitVariables(text))}
      />
    </Field>
  );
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
