/** A formula as a person would dictate it: a value, and then a line for each thing that is done to it. */
import { Plus, X } from "lucide-react";
import { useState } from "react";
import type { Expression, Operation } from "../../../bindings";
import { Button, IconButton, Row, Select, Stack } from "../../../kit";
import {
  isJunction,
  isLine,
  isTest,
  type Kind,
  LINES,
  OPERATIONS,
  type Place,
  worked,
  type Worked,
} from "../../plan/operations";
import { columnOptions, NameChoice } from "./Choice";
import { Conditions } from "./Conditions";
import css from "./fields.module.css";
import { useKinds } from "./kinds";
import { blankOf, number, type OnExpression, Operand, text } from "./Operand";
import { Picker, PickList } from "./Picker";

/** A style is named by an example of it. */
const STYLES = {
  money_style: ["1,234.56", "1.234,56", "1 234,56", "1'234.56"],
  date_style: [
    ...["31 December 2026", "December 31, 2026", "31 Dec 2026", "31/12/2026", "12/31/2026", "31.12.2026"],
    ...["2026-12-31", "December 2026", "31. Dezember 2026", "31 décembre 2026"],
  ],
};

const CURRENCY_NAMES = new Intl.DisplayNames("en", { type: "currency" });
export const CURRENCIES = [
  ...new Set(["EUR", "GBP", "USD", "CHF", ...Intl.supportedValuesOf("currency")]),
].map((name) => ({ name, detail: CURRENCY_NAMES.of(name) }));

const HEADINGS: Partial<Record<Kind, string>> = {
  number: "With a number",
  date: "With a date",
  text: "With text",
  table: "With a table",
  list: "With a list",
};

/** What a value in a text is most often wanted as. */
const SHORTCUTS: [Operation, string][] = [
  ["styled_money", "As money"],
  ["cents", "In cents"],
  ["styled_date", "As a date for a letter"],
];

const lineOf = (by: Operation) => OPERATIONS[by].line ?? OPERATIONS[by].words.replace(/^\$0,? /, "");

function withLine(value: Expression, by: Operation): Worked {
  const { takes, first = 0 } = OPERATIONS[by];
  const start = (place: Place): Expression => {
    if (place === "money_style" || place === "date_style") return text(STYLES[place][0] ?? "");
    if (place === "number") return number(first);
    return by === "listed" ? text(", ") : blankOf(place === "date" ? place : undefined);
  };
  return worked(by, value, ...takes.map(start));
}

interface LinesProps {
  label: string;
  value: Expression;
  /** It stands in a text, so the ways of showing it are at hand. */
  isChip?: boolean;
  onChange: OnExpression;
}

export function Lines({ label, value, isChip, onChange }: LinesProps) {
  const kind = useKinds().kindOf(value);
  const suits = (by: Operation) => (kind ? OPERATIONS[by].on.includes(kind) : OPERATIONS[by].on.length > 0);
  const all = (Object.keys(LINES) as Operation[]).filter(suits);
  const picks = (close: () => void) =>
    all.map((by) => ({
      key: by,
      group: HEADINGS[kind ?? OPERATIONS[by].on[0] ?? "text"] ?? "",
      label: lineOf(by).replace(/\$\d/g, "…"),
      onPick() {
        close();
        onChange(withLine(value, by));
      },
    }));
  return (
    <Stack gap={1} role="group" aria-label={label}>
      <Line label={label} value={value} onChange={onChange} />
      <Row wrap gap={1} data-last>
        {SHORTCUTS.filter(([by]) => isChip && suits(by)).map(([by, words]) => (
          <Button key={by} small onClick={() => onChange(withLine(value, by))}>
            {words}
          </Button>
        ))}
        {all.length > 0 && (
          <Picker
            label="What to do next"
            trigger={
              <Button small variant="ghost" icon={Plus} aria-label={`Then… in “${label}”`}>
                Then…
              </Button>
            }
          >
            {(close) => <PickList label="What to do next" empty="" picks={picks(close)} />}
          </Picker>
        )}
      </Row>
    </Stack>
  );
}

function depthOf(value: Expression | undefined): number {
  return value?.is === "worked" && isLine(value) ? depthOf(value.parts[0]) + 1 : 0;
}

/** The last line, below all that come before it. */
function Line({ label, value, onChange }: LinesProps) {
  const [before] = value.is === "worked" ? value.parts : [];
  if (value.is !== "worked" || !before) {
    return (
      <div className={css.line}>
        <Operand isStart label={`Start of ${label}`} value={value} onChange={onChange} />
      </div>
    );
  }
  const set =
    (at: number): OnExpression =>
    (next, isTyping) =>
      onChange({ ...value, parts: value.parts.with(at, next) }, isTyping);
  if (isTest(value) || isJunction(value))
    return (
      <Conditions
        value={value}
        of={label}
        onChange={(next, isTyping) => onChange(next ?? text(""), isTyping)}
      />
    );
  if (value.by === "choice") {
    const [, chosen = text(""), other = text("")] = value.parts;
    return (
      <div className={css.branches}>
        <span>If</span>
        <Conditions
          value={before}
          of={label}
          onChange={(next, isTyping) => (next ? set(0)(next, isTyping) : onChange(chosen))}
        />
        <span>then</span>
        <Operand label={`Then of ${label}`} value={chosen} onChange={set(1)} />
        <span>otherwise</span>
        <Operand label={`Otherwise of ${label}`} value={other} onChange={set(2)} />
      </div>
    );
  }
  const name = `line ${depthOf(value) + 1} of ${label}`;
  const piece = (words: string, key: number) => {
    const at = Number(/^\$(\d)$/.exec(words)?.[1]);
    const [part, place] = [value.parts[at], OPERATIONS[value.by].takes[at - 1]];
    if (!part || !place) return words.trim() && <span key={key}>{words.trim()}</span>;
    return (
      <Taken
        key={key}
        label={`Value ${at} in ${name}`}
        place={place}
        of={before}
        value={part}
        onChange={set(at)}
      />
    );
  };
  return (
    <>
      <Line label={label} value={before} onChange={set(0)} />
      <div className={css.removable}>
        <div className={css.line}>
          {lineOf(value.by)
            .split(/(\$\d)/)
            .map(piece)}
        </div>
        <IconButton small icon={X} label={`Remove ${name}`} onClick={() => onChange(before)} />
      </div>
    </>
  );
}

/** What a line takes. `of` is the value that it works on. */
function Taken({ label, place, of, value, onChange }: LinesProps & { place: Place; of: Expression }) {
  const { shapeOf } = useKinds();
  const [isFree, setFree] = useState(false);
  const choose = (next: string) => onChange(text(next));
  if (place === "number" || place === "date")
    return <Operand label={label} kind={place} value={value} onChange={onChange} />;
  if (value.is === "text" && !isFree && (place === "currency" || place === "column")) {
    const columns = columnOptions(of.is === "reference" ? shapeOf(of.reference)?.columns : []);
    return (
      <NameChoice
        label={label}
        noun={place}
        options={place === "currency" ? CURRENCIES : columns}
        value={value.text}
        onChange={choose}
        onFree={() => setFree(true)}
      />
    );
  }
  if (value.is === "text" && (place === "money_style" || place === "date_style")) {
    const options = [...new Set([...STYLES[place], value.text])].map((it) => ({ value: it, label: it }));
    return <Select aria-label={label} value={value.text} options={options} onChange={choose} />;
  }
  return <Operand label={label} kind="text" value={value} onChange={onChange} />;
}
