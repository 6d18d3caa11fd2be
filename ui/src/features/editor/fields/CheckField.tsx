/** A check, built in plain words: a value, a test, and what to compare with. */
import { CirclePlus, Plus, X } from "lucide-react";
import { useState } from "react";
import { commands, type Condition, type ConditionTest, type Reference } from "../../../bindings";
import {
  Button,
  exactNumber,
  Field,
  IconButton,
  Input,
  reveal,
  Row,
  Select,
  Stack,
  TextArea,
  useTypedNumber,
} from "../../../kit";
import { useFormula } from "../../plan/formulas";
import { type Schema, typesOf } from "../../plan/schema";
import { referenceWords, TESTS } from "../../plan/words";
import { useSession } from "../session";
import css from "./fields.module.css";
import { ReferencePicker } from "./ReferencePicker";
import { schemaOfReference, useNames } from "./references";
import { useWritten } from "./useWritten";

const TEST_NAMES = Object.keys(TESTS) as ConditionTest[];
const FOR_NUMBERS: ConditionTest[] = ["above", "at_least", "equal", "unequal", "below", "at_most"];
const FOR_LISTS: ConditionTest[] = ["filled", "empty", "contains", "lacks", "counts", "longer", "no_longer"];
const FITTING: Partial<Record<string, ConditionTest[]>> = {
  string: [
    "filled",
    "empty",
    "equal",
    "unequal",
    "like",
    "same",
    "contains",
    "mentions",
    "lacks",
    "longer",
    "no_longer",
  ],
  number: FOR_NUMBERS,
  integer: FOR_NUMBERS,
  boolean: ["yes", "no"],
  array: FOR_LISTS,
  object: FOR_LISTS,
};

function testsFor(schema: Schema): ConditionTest[] {
  const [type, other] = typesOf(schema);
  return (other === undefined ? FITTING[type ?? ""] : undefined) ?? TEST_NAMES;
}

function wantsNumber(test: ConditionTest, schema: Schema): boolean {
  return TESTS[test].operand === "number" || testsFor(schema) === FOR_NUMBERS;
}

function conditionOn(subject: Reference, schema: Schema): Condition {
  const test = testsFor(schema)[0] ?? "filled";
  return { subject, test, value: wantsNumber(test, schema) ? 0 : "" };
}

interface CheckFieldProps {
  /** Empty for none. */
  value: string;
  /** The words on the button that adds the first condition. */
  add?: string;
  onChange: (check: string, isTyping?: boolean) => void;
}

export function CheckField({ value, add = "Add a condition", onChange }: CheckFieldProps) {
  const [asFormula, setAsFormula] = useState(false);
  const formula = useFormula(value);
  /** What was chosen last, until the backend has written it as a check. */
  const [coming, setComing] = useState<Condition[] | null>(null);
  const write = useWritten((check, { next, isTyping }: { next: Condition[]; isTyping?: boolean }) => {
    onChange(check, isTyping);
    setComing((last) => (last === next ? null : last));
  });
  if (!formula) return null;
  const conditions = coming ?? (value.trim() && formula.text.trim() ? formula.conditions : []);
  if (asFormula || !conditions) {
    const type = (text: string) => {
      setAsFormula(true);
      onChange(text, true);
    };
    return (
      <Stack gap={1}>
        <Field label="Formula" hint="For example: output.text | length > 0">
          <TextArea rows={2} spellCheck={false} value={value} onValue={type} />
        </Field>
        <Row>
          <Button
            small
            variant="ghost"
            onClick={() => {
              setAsFormula(false);
              if (!conditions) onChange("");
            }}
          >
            {conditions ? "Back to plain words" : "Start again in plain words"}
          </Button>
        </Row>
      </Stack>
    );
  }
  const change = (next: Condition[], isTyping?: boolean) => {
    setComing(next);
    write(() => commands.writeCheck(next), { next, isTyping });
  };
  return (
    <Stack gap={2}>
      {conditions.map((condition, at) => (
        <ConditionRow
          key={at}
          name={`condition ${at + 1}`}
          condition={condition}
          onChange={(next, isTyping) => change(conditions.with(at, next), isTyping)}
          onRemove={() => change(conditions.toSpliced(at, 1))}
        />
      ))}
      <Row gap={1}>
        <ReferencePicker
          trigger={
            <Button small icon={Plus}>
              {conditions.length ? "And also…" : add}
            </Button>
          }
          onPick={(subject, schema) => change([...conditions, conditionOn(subject, schema)])}
        />
        <Button small variant="ghost" onClick={() => setAsFormula(true)}>
          Write a formula
        </Button>
      </Row>
    </Stack>
  );
}

interface ConditionRowProps {
  name: string;
  condition: Condition;
  onChange: (condition: Condition, isTyping?: boolean) => void;
  onRemove: () => void;
}

function ConditionRow({ name, condition, onChange, onRemove }: ConditionRowProps) {
  const { subject, test, value } = condition;
  const names = useNames();
  const schema = schemaOfReference(subject, useSession().work.plan, names);
  const tests = [...new Set([...testsFor(schema), test])];
  const isNumeric = wantsNumber(test, schema);
  const mayBeNumber = TESTS[test].operand === "value" && typesOf(schema).length === 0;
  const { text, cause, type } = useTypedNumber<string | number | null>({
    label: `Value of ${name}`,
    name: `${name} ${JSON.stringify(subject)} ${TESTS[test].operand}`,
    value: typeof value === "object" ? null : value,
    written: typeof value === "object" ? "" : String(value),
    fit: exactNumber,
    other(typed) {
      if (isNumeric) return undefined;
      return mayBeNumber && /^-?(0|[1-9]\d{0,12})(\.\d?[1-9])?$/.test(typed) ? Number(typed) : typed;
    },
    onChange: (next) => onChange({ ...condition, value: next ?? "" }, true),
  });
  const choose = (next: ConditionTest) => {
    const fits = typeof value === "object" || wantsNumber(next, schema) === isNumeric;
    onChange({ ...condition, test: next, value: fits ? value : isNumeric ? "" : 0 });
  };
  return (
    <div className={css.condition} role="group" aria-label={name}>
      <Row gap={1}>
        <ReferencePicker
          trigger={
            <button type="button" className={css.chip}>
              {reveal(referenceWords(subject, names))}
            </button>
          }
          onPick={(next, fresh) =>
            onChange(
              testsFor(fresh).includes(test) ? { ...condition, subject: next } : conditionOn(next, fresh),
            )
          }
        />
        <IconButton small icon={X} className={css.end} label={`Remove ${name}`} onClick={onRemove} />
      </Row>
      <Select
        aria-label={`Test of ${name}`}
        value={test}
        options={tests.map((it) => ({ value: it, label: TESTS[it].words }))}
        onChange={choose}
      />
      {TESTS[test].operand !== "none" && (
        <Row gap={1}>
          {typeof value === "object" ? (
            <>
              <span className={css.chip}>{reveal(referenceWords(value, names))}</span>
              <IconButton
                small
                icon={X}
                label={`Type a value in ${name}`}
                onClick={() => onChange({ ...condition, value: isNumeric ? 0 : "" })}
              />
            </>
          ) : (
            <Input
              aria-label={`Value of ${name}`}
              aria-invalid={cause !== undefined}
              value={text}
              onValue={type}
            />
          )}
          <ReferencePicker
            trigger={
              <IconButton small icon={CirclePlus} label={`Compare with a result or an input in ${name}`} />
            }
            onPick={(next) => onChange({ ...condition, value: next })}
          />
        </Row>
      )}
      {cause && <p className={css.problem}>{cause}</p>}
    </div>
  );
}
