/** Conditions in plain words: each a value, a test, and what to compare with. */
import { Plus, X } from "lucide-react";
import { type ReactNode, use } from "react";
import type { Expression, Operation } from "../../../bindings";
import { Button, IconButton, Row, Select, Stack } from "../../../kit";
import { isJunction, type Kind, OPERATIONS, TESTS, worked, type Worked } from "../../plan/operations";
import { useColumnValues } from "../data";
import { valueOptions } from "./Choice";
import css from "./fields.module.css";
import { useKinds } from "./kinds";
import { blankOf, number, type OnExpression, Operand, text } from "./Operand";
import { ReferencePicker } from "./ReferencePicker";
import { ScopeContext } from "./references";

const ALL_TESTS = Object.keys(TESTS) as Operation[];

function testsFor(kind: Kind | undefined): Operation[] {
  return kind
    ? ALL_TESTS.filter((by) => OPERATIONS[by].on.includes(kind))
    : [...new Set([...testsFor("text"), ...testsFor("number"), ...ALL_TESTS])];
}

/** The kind of what the test compares with. */
function wantedBy(by: Operation, kind: Kind | undefined): Kind | undefined {
  const { takes, ofDates } = OPERATIONS[by];
  if (takes[0] !== "same") return takes[0] as Kind | undefined;
  // A value of unknown kind can be ranked as a number or as a date.
  return ofDates && kind === "text" ? undefined : kind;
}

function testOf(by: Operation, subject: Expression, kind: Kind | undefined): Worked {
  const { takes, first, ofDates } = OPERATIONS[by];
  const other = first ? number(first) : blankOf(wantedBy(by, kind) ?? (ofDates ? "number" : undefined));
  return worked(by, subject, ...takes.map(() => other));
}

export function conditionOn(subject: Expression, kind: Kind | undefined): Worked {
  return testOf(testsFor(kind)[0] ?? "filled", subject, kind);
}

/** A test's words for a menu: "is more than", or "is more than … days ago". */
export function testWords(words: string): string {
  return words.replace(/^\$0 | \$1$/g, "").replace("$1", "…");
}

export function MatchChoice({ isAny, onChange }: { isAny: boolean; onChange: (isAny: boolean) => void }) {
  const options = [
    { value: "all", label: "All of these must hold" },
    { value: "any", label: "Any one of these is enough" },
  ];
  return (
    <Select
      aria-label="How many must hold"
      value={isAny ? "any" : "all"}
      options={options}
      onChange={(next) => onChange(next === "any")}
    />
  );
}

export function ConditionCard({
  name,
  subject,
  onRemove,
  children,
}: {
  name: string;
  subject: ReactNode;
  onRemove: () => void;
  children: ReactNode;
}) {
  return (
    <div className={css.condition} role="group" aria-label={name}>
      <div className={css.removable}>
        <div className={css.line}>{subject}</div>
        <IconButton small icon={X} label={`Remove ${name}`} onClick={onRemove} />
      </div>
      {children}
    </div>
  );
}

function listOf(value: Expression | undefined, by: Operation): Expression[] {
  if (value?.is !== "worked" || value.by !== by) return value ? [value] : [];
  return [...listOf(value.parts[0], by), ...value.parts.slice(1)];
}

interface ConditionsProps {
  value: Expression | null;
  /** What they are part of, if they are not a field of their own. */
  of?: string;
  /** The words on the button that adds the first. */
  add?: string;
  onChange: (value: Expression | null, isTyping?: boolean) => void;
}

export function Conditions({ value, of, add = "Add a condition", onChange }: ConditionsProps) {
  const joint = value?.is === "worked" && value.by === "either" ? "either" : "both";
  const list = listOf(value ?? undefined, joint);
  const change = (next: Expression[], isTyping?: boolean, by: Operation = joint) =>
    onChange(next.length > 0 ? next.reduce((all, one) => worked(by, all, one)) : null, isTyping);
  const adding = (words: string, by: Operation) => (
    <ReferencePicker
      trigger={
        <Button small variant={list.length > 0 ? "ghost" : "secondary"} icon={Plus}>
          {words}
        </Button>
      }
      onPick={(subject, kind) => change([...list, conditionOn(subject, kind)], false, by)}
    />
  );
  return (
    <Stack gap={1} className={css.conditions}>
      {list.length > 1 && (
        <MatchChoice
          isAny={joint === "either"}
          onChange={(isAny) => change(list, false, isAny ? "either" : "both")}
        />
      )}
      {list.map((condition, at) => {
        const name = `condition ${at + 1}${of ? ` of ${of}` : ""}`;
        const set = (next: Expression | null, isTyping?: boolean) =>
          change(next ? list.with(at, next) : list.toSpliced(at, 1), isTyping);
        return isJunction(condition) ? (
          <div key={at} className={css.inner}>
            <Conditions value={condition} of={name} onChange={set} />
          </div>
        ) : (
          condition.is === "worked" && (
            <Condition key={at} name={name} value={condition} onChange={set} onRemove={() => set(null)} />
          )
        );
      })}
      <Row wrap gap={1} data-last>
        {(list.length < 2 || joint === "both") && adding(list.length > 0 ? "And also…" : add, "both")}
        {(list.length === 1 || joint === "either") && adding("Or else…", "either")}
      </Row>
    </Stack>
  );
}

function Condition({
  name,
  value,
  onChange,
  onRemove,
}: {
  name: string;
  value: Worked;
  onChange: OnExpression;
  onRemove: () => void;
}) {
  const [{ kindOf }, { step }] = [useKinds(), use(ScopeContext)];
  const [subject = text(""), other] = value.parts;
  const kind = kindOf(subject);
  const reference = subject.is === "reference" ? subject.reference : undefined;
  const isColumn = kind === "text" && (reference?.from === "row" || reference?.from === "item");
  const values = useColumnValues(
    step,
    reference?.from === "row" ? { of: "argument", name: "rows" } : { of: "items" },
    (isColumn && reference.path[0]) || null,
  );
  const wanted =
    wantedBy(value.by, kind) ??
    (other?.is === "number" && OPERATIONS[value.by].ofDates ? "number" : undefined);
  const choose = (by: Operation) => {
    const isAlike =
      other &&
      OPERATIONS[by].takes.length > 0 &&
      wantedBy(by, kind) === wantedBy(value.by, kind) &&
      !(OPERATIONS[by].ofDates && other.is === "text" && !other.text);
    onChange(isAlike ? worked(by, subject, other) : testOf(by, subject, kind));
  };
  const look: OnExpression = (next, isTyping) => {
    const fresh = kindOf(next);
    const stays = isTyping === true || !fresh || !kind || fresh === kind;
    onChange(stays ? { ...value, parts: value.parts.with(0, next) } : conditionOn(next, fresh), isTyping);
  };
  const words = (by: Operation) =>
    testWords((kind === "date" ? OPERATIONS[by].ofDates : undefined) ?? OPERATIONS[by].words);
  return (
    <ConditionCard
      name={name}
      onRemove={onRemove}
      subject={<Operand label={`Subject of ${name}`} value={subject} onChange={look} />}
    >
      <Select
        aria-label={`Test of ${name}`}
        value={value.by}
        options={[...new Set([...testsFor(kind), value.by])].map((by) => ({ value: by, label: words(by) }))}
        onChange={choose}
      />
      {other && (
        <div className={css.line}>
          <Operand
            label={`Value of ${name}`}
            kind={wanted}
            values={isColumn && wanted === "text" ? valueOptions(values) : []}
            value={other}
            onChange={(next, isTyping) => onChange(worked(value.by, subject, next), isTyping)}
          />
          {OPERATIONS[value.by].first && <span>days</span>}
        </div>
      )}
    </ConditionCard>
  );
}
