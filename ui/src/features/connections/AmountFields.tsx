import type { AmountUnit, Connection } from "../../bindings";
import { ChoiceField, WordField } from "./fields";

const UNITS: { value: AmountUnit; label: string }[] = [
  { value: "whole", label: "Whole units: 12.50" },
  { value: "minor", label: "Cents or the like: 1250" },
];

interface Props {
  connection: Connection;
  /** The person has tried to save it without a unit. */
  isAsked: boolean;
  onChange: (change: Partial<Connection>) => void;
}

/** What totals, limits and the policy need to know to count a connection's payments. */
export function AmountFields({ connection: { amounts, currency }, isAsked, onChange }: Props) {
  return (
    <>
      <ChoiceField<AmountUnit | "">
        label="It takes amounts in"
        hint="Its manual says which."
        error={isAsked && !amounts && "Choose one, so that totals are right."}
        options={UNITS}
        value={amounts ?? ""}
        onChange={(unit) => onChange({ amounts: unit || null })}
      />
      <WordField
        label="Currency"
        hint="For payments that name none."
        placeholder="EUR"
        maxLength={3}
        value={currency ?? ""}
        onValue={(code) => onChange({ currency: code.toUpperCase() || null })}
      />
    </>
  );
}
