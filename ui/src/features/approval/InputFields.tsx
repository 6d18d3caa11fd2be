import type { Input as PlanInput, InputType } from "../../bindings";
import { Field, humanize, Input, NumberField, Select } from "../../kit";
import type { Typed } from "./queries";

const YES_OR_NO = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

export function asTyped(value: unknown) {
  return typeof value === "string" ? value : value === null ? "" : JSON.stringify(value);
}

interface ControlProps {
  type: InputType;
  value: string;
  onValue: (text: string) => void;
  /** A yes or no can be taken back. */
  optional?: boolean;
  title?: string;
  "aria-label"?: string;
}

/** Where a value of one of the inputs' kinds is typed or chosen. */
export function InputControl({ type, value, onValue, optional, title, ...named }: ControlProps) {
  const options = optional ? [{ value: "", label: "No answer" }, ...YES_OR_NO] : YES_OR_NO;
  return type === "boolean" ? (
    <Select options={options} value={value} onChange={onValue} {...named} />
  ) : (
    <Input
      value={value}
      onValue={onValue}
      title={title}
      inputMode={type === "number" ? "decimal" : undefined}
      placeholder={type === "date" ? "Year-month-day" : undefined}
      {...named}
    />
  );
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
        <InputControl type={type} value={value} onValue={set} title={description} />
      </Field>
    );
  });
}
