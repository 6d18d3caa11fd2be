import type { ReactNode } from "react";
import type { Question } from "../../bindings";
import { Checkbox, Field, Input, Radios, reveal, revealAsText, Stack, TextArea } from "../../kit";
import css from "./questions.module.css";

interface QuestionFieldProps {
  question: Question;
  /** A remark on each option. */
  notes?: string[];
  entry: string[];
  onChange: (entry: string[]) => void;
}

const YES_NO = [
  { value: "yes", label: "Yes" },
  { value: "no", label: "No" },
];

export function QuestionField({ question, notes, entry, onChange }: QuestionFieldProps) {
  const label = revealAsText(question.text) + (question.optional ? " (optional)" : "");
  const why = revealAsText(question.why ?? "");
  const typed = { value: entry[0] ?? "", onValue: (text: string) => onChange([text]) };
  if (question.type === "free_text")
    return (
      <Field label={label} hint={why}>
        <TextArea rows={2} {...typed} />
      </Field>
    );
  if (question.type === "numeric_range")
    return (
      <Field label={label} hint={`${rangeInWords(question)} ${why}`}>
        <Input className={css.number} inputMode="decimal" {...typed} />
      </Field>
    );
  const options: { value: string; label: ReactNode; hint?: string }[] =
    question.type === "yes_no"
      ? YES_NO
      : (question.options ?? []).map((value, at) => ({
          value,
          label: reveal(value),
          hint: revealAsText(notes?.[at] ?? ""),
        }));
  return (
    <fieldset className={css.choices}>
      <legend>{label}</legend>
      <Stack gap={2}>
        {question.type === "multiple_choice" ? (
          options.map(({ value, ...labels }) => (
            <Checkbox
              key={value}
              {...labels}
              checked={entry.includes(value)}
              onChange={(checked) =>
                onChange(checked ? [...entry, value] : entry.filter((it) => it !== value))
              }
            />
          ))
        ) : (
          <Radios label={label} value={entry[0] ?? null} options={options} onChange={typed.onValue} />
        )}
        {why && <p className="muted small">{why}</p>}
      </Stack>
    </fieldset>
  );
}

function rangeInWords({ min = null, max = null }: Question) {
  if (min === null) return max === null ? "A number." : `At most ${max}.`;
  return max === null ? `At least ${min}.` : `From ${min} to ${max}.`;
}
