import type { Input as PlanInput, InputRule, Recurrence, RelativeDate } from "../../bindings";
import { Field, humanize, NumberField, Select } from "../../kit";
import { asTyped, InputFields } from "../approval";
import css from "./schedules.module.css";

type Rules = Recurrence["inputs"];

const DAYS: RelativeDate[] = [
  "today",
  "yesterday",
  "tomorrow",
  "start_of_last_week",
  "end_of_last_week",
  "start_of_this_month",
  "start_of_last_month",
  "end_of_last_month",
];
const DATES: Record<PlanInput["type"], RelativeDate[]> = {
  date: DAYS,
  text: ["last_month", "this_month", ...DAYS],
  number: [],
  boolean: [],
};

const asText = (number: string | null) => number ?? "";

export function ruleInWords(rule: InputRule) {
  if (rule.kind === "relative") return humanize(rule.date);
  return rule.kind === "range" ? `${rule.value} (may be ${rule.min} to ${rule.max})` : rule.value;
}

/** How each of the plan's inputs gets its value. */
export function InputRules({
  inputs,
  rules,
  onChange,
}: {
  inputs: PlanInput[];
  rules: Rules;
  onChange: (rules: Rules) => void;
}) {
  return inputs.map((input) => (
    <Rule
      key={input.name}
      input={input}
      rule={rules[input.name] ?? { kind: "value", value: asTyped(input.default) }}
      onChange={(rule) => onChange({ ...rules, [input.name]: rule })}
    />
  ));
}

function Rule({
  input,
  rule,
  onChange,
}: {
  input: PlanInput;
  rule: InputRule;
  onChange: (rule: InputRule) => void;
}) {
  const { name, type } = input;
  const value = rule.kind === "relative" ? asTyped(input.default) : rule.value;
  const ways = [
    { value: "value", label: "Always the same" },
    ...(type === "number" ? [{ value: "range", label: "Within a range" }] : []),
    ...DATES[type].map((date) => ({ value: date, label: humanize(date) })),
  ];
  const choose = (way: string) => {
    const date = DATES[type].find((date) => date === way);
    if (date) onChange({ kind: "relative", date });
    else
      onChange(way === "range" ? { kind: "range", value, min: "0", max: value } : { kind: "value", value });
  };
  return (
    <div className={css.rule} role="group" aria-label={humanize(name)}>
      {ways.length > 1 && (
        <Field label={`${humanize(name)} is`}>
          <Select options={ways} value={rule.kind === "relative" ? rule.date : rule.kind} onChange={choose} />
        </Field>
      )}
      {rule.kind !== "relative" && (
        <InputFields
          inputs={[input]}
          typed={{ [name]: value }}
          onChange={(typed) => onChange({ ...rule, value: typed[name] ?? "" })}
        />
      )}
      {rule.kind === "range" && (
        <>
          <NumberField
            label="At least"
            value={rule.min}
            fit={asText}
            onChange={(min) => onChange({ ...rule, min: asText(min) })}
          />
          <NumberField
            label="At most"
            value={rule.max}
            fit={asText}
            onChange={(max) => onChange({ ...rule, max: asText(max) })}
          />
        </>
      )}
    </div>
  );
}
