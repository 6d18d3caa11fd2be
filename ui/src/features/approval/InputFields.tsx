import type { Input as PlanInput } from "../../bindings";
import { Field, humanize, Input, NumberField, Select } from "../../kit";
import type { Typed } from "./queries";

const YES_OR_NO = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

export function asTyped(value: unknown) {
  return typeof value === "string" ? value : value === null ? "" : JSON.stringify(value);
}

interface Props {
  inputs: PlanInput[];
  typed: Typed;
  /** Shows each input's description under it, and not only as a tooltip. */
  explained?: boolean;
  onChange: (typed: Typed) => void;
}

export function InputFields({ inputs, typed, explained, onChange }: Props) {
  return inputs.map(({ name, type, description, default: usual }) => {
    const value = typed[name] ?? asTyped(usual);
    const set = (text: string) => onChange({ ...typed, [name]: text });
    if (type === "number")
      return (
        <NumberField
          key={name}
          label={humanize(name)}
          hint={explained && description}
          title={description}
          value={value}
          fit={(number) => number ?? ""}
          onChange={(number) => set(number ?? "")}
        />
      );
    return (
      <Field key={name} label={humanize(name)} hint={explained && description}>
        {type === "boolean" ? (
          <Select options={YES_OR_NO} value={value} onChange={set} />
        ) : (
          <Input
            value={value}
            onValue={set}
            title={description}
            placeholder={type === "date" ? "Year-month-day" : undefined}
          />
        )}
      </Field>
    );
  });
}
