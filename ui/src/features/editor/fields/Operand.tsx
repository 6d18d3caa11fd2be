/** One value in a formula or a condition: typed, picked, or itself worked out. */
import { ChevronDown, Columns3, Keyboard, Sigma, Split } from "lucide-react";
import { type ReactElement, type ReactNode, use, useState } from "react";
import type { Expression } from "../../../bindings";
import { Button, exactNumber, IconButton, Input, reveal, Row, useTypedNumber } from "../../../kit";
import { type Kind, TODAY, worked } from "../../plan/operations";
import { expressionWords } from "../../plan/words";
import type { Named } from "./Choice";
import css from "./fields.module.css";
import { Lines } from "./Lines";
import type { Pick } from "./Picker";
import { ReferencePicker } from "./ReferencePicker";
import { ScopeContext, useNames } from "./references";

export type OnExpression = (expression: Expression, isTyping?: boolean) => void;

export const text = (it: string): Expression => ({ is: "text", text: it });
export const number = (it: number | string): Expression => ({ is: "number", digits: String(it) });

const MOST_AT_HAND = 4;

export function blankOf(kind: Kind | undefined): Expression {
  return kind === "number" ? number(0) : kind === "date" ? TODAY : text("");
}

/** Text may spell a number or a date, but no more than that is offered where one is wanted. */
const WANTED: Partial<Record<Kind, Kind[]>> = {
  number: ["number"],
  date: ["date"],
  text: ["text", "number", "date", "yes_no"],
};

interface OperandProps {
  label: string;
  value: Expression;
  /** The kind that is wanted, if that is known. */
  kind?: Kind;
  /** The values of the column that it is compared with. */
  values?: Named[];
  more?: Pick[];
  /** It starts a formula, whose further lines stand below it already. */
  isStart?: boolean;
  onChange: OnExpression;
}

export function Operand({ label, value, kind, values = [], more = [], isStart, onChange }: OperandProps) {
  const [names, { row }] = [useNames(), use(ScopeContext)];
  const [isOpened, setOpened] = useState(false);
  if (!isStart && (isOpened || (value.is === "worked" && value.parts.length > 0))) {
    return (
      <div className={css.inner}>
        <Lines label={label} value={value} onChange={onChange} />
      </div>
    );
  }
  const isTyped = value.is === "text" || value.is === "number";
  const way = (words: string, icon: Pick["icon"], onPick: () => void): Pick => ({
    key: words,
    group: "Otherwise",
    label: words,
    icon,
    onPick,
  });
  const isOtherColumn = value.is === "reference" && value.reference.from === "row" && !row;
  const ways = [
    ...(isTyped
      ? []
      : [
          way(`Type a ${kind === "number" || kind === "date" ? kind : "value"}`, Keyboard, () =>
            onChange(kind === "number" ? number(0) : text("")),
          ),
        ]),
    ...(isStart || isOtherColumn ? [] : [way("Work something out from it…", Sigma, () => setOpened(true))]),
    ...(isStart && !isTyped
      ? [
          way("If it is…, otherwise…", Split, () =>
            onChange(worked("choice", worked("filled", value), value, text(""))),
          ),
        ]
      : []),
  ];
  const known = values.map(({ name, detail }): Pick => ({
    key: `is ${name}`,
    group: "Values in this column",
    label: name,
    detail,
    icon: Columns3,
    onPick: () => onChange(text(name)),
  }));
  const picker = (trigger: ReactElement) => (
    <ReferencePicker
      trigger={trigger}
      wants={kind && WANTED[kind]}
      first={[...known, ...(isTyped ? [] : ways), ...more]}
      last={isTyped ? ways : []}
      onPick={(next) => onChange(next)}
    />
  );
  if (!isTyped) {
    const words = expressionWords(value, names, "chip");
    return picker(
      <button type="button" className={css.chipButton} aria-label={`${label}: ${words}`}>
        {reveal(words)}
        <ChevronDown />
      </button>,
    );
  }
  return (
    <Typed
      label={label}
      kind={kind}
      value={value.is === "text" ? value.text : value.digits}
      onChange={onChange}
      atHand={values.length <= MOST_AT_HAND ? values : []}
    >
      {picker(<IconButton small icon={ChevronDown} label={`Choose “${label}”`} />)}
    </Typed>
  );
}

interface TypedProps {
  label: string;
  kind: Kind | undefined;
  value: string;
  atHand: Named[];
  children: ReactNode;
  onChange: OnExpression;
}

function Typed({ label, kind, value, atHand, children, onChange }: TypedProps) {
  const { formula = "" } = use(ScopeContext);
  const isNumber = (typed: string) =>
    kind === "number" || (!kind && /^-?(0|[1-9]\d{0,12})(\.\d\d?)?$/.test(typed));
  const {
    ref,
    text: shown,
    cause,
    type,
  } = useTypedNumber({
    label,
    name: `${formula} ${label} ${kind ?? ""}`,
    value,
    written: value,
    fit(digits) {
      exactNumber(digits);
      return digits ?? "";
    },
    other: (typed) => (kind === "number" ? undefined : typed),
    onChange: (next) => onChange(isNumber(next) ? number(next) : text(next), true),
  });
  return (
    <div
      className={kind === "number" ? css.typedNumber : css.typed}
      data-faulty={cause !== undefined || undefined}
    >
      <div className={css.withMenu}>
        <Input
          ref={ref}
          aria-label={label}
          aria-invalid={cause !== undefined}
          placeholder={kind === "date" ? "Such as 30 Nov 2026" : undefined}
          value={shown}
          onValue={type}
        />
        {children}
      </div>
      {cause && <p className={css.problem}>{cause}</p>}
      {shown === "" && atHand.length > 0 && (
        <Row wrap gap={1}>
          {atHand.map(({ name }) => (
            <Button key={name} small className={css.atHand} onClick={() => onChange(text(name))}>
              <span className="truncate">{reveal(name)}</span>
            </Button>
          ))}
        </Row>
      )}
    </div>
  );
}
