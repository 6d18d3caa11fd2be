/** An expression, built from menus, and one click away as it is written. */
import { Braces, Hash, Plus, Split, Type } from "lucide-react";
import { type ReactNode, use, useMemo, useState } from "react";
import { commands, type Expression } from "../../../bindings";
import { Button, Field, Row, Stack, TextArea } from "../../../kit";
import { worked } from "../../plan/operations";
import { conditionOn, Conditions } from "./Conditions";
import css from "./fields.module.css";
import { Lines } from "./Lines";
import { number, text } from "./Operand";
import { ReferencePicker } from "./ReferencePicker";
import { ScopeContext } from "./references";
import { fitsMenus, useBuilt } from "./useBuilt";

type OnText = (text: string, isTyping?: boolean) => void;

interface BuildingProps {
  /** Tells it apart from the others of the panel. */
  name: string;
  value: string;
  example: string;
  isCondition?: boolean;
  onChange: OnText;
  children: (
    expression: Expression | null,
    change: (next: Expression | null, isTyping?: boolean) => void,
  ) => ReactNode;
}

function Building({ name, value, example, isCondition = false, onChange, children }: BuildingProps) {
  const outer = use(ScopeContext);
  const scope = useMemo(() => ({ ...outer, formula: name }), [outer, name]);
  const [asWritten, setAsWritten] = useState(false);
  const built = useBuilt(value, commands.writeFormula, onChange);
  if (!built.formula) return null;
  const isBeyond = built.isBeyond || (built.expression !== null && !fitsMenus(built.expression, isCondition));
  if (!asWritten && !isBeyond) {
    return (
      <div className={css.building}>
        <ScopeContext value={scope}>{children(built.expression, built.change)}</ScopeContext>
        <Button
          small
          variant="ghost"
          icon={Braces}
          className={css.raw}
          aria-label="Write a formula"
          title="Write a formula"
          onClick={() => setAsWritten(true)}
        />
      </div>
    );
  }
  const type = (typed: string) => {
    setAsWritten(true);
    onChange(typed, true);
  };
  const back = () => {
    setAsWritten(false);
    if (isBeyond) onChange("");
  };
  return (
    <Stack gap={1}>
      <Field label="Formula" hint={`For example: ${example}`}>
        <TextArea rows={2} spellCheck={false} className={css.written} value={value} onValue={type} />
      </Field>
      <Row>
        <Button small variant="ghost" onClick={back}>
          {isBeyond ? "Start again in plain words" : "Back to plain words"}
        </Button>
      </Row>
    </Stack>
  );
}

interface CheckFieldProps {
  /** Tells it apart from the others of the panel. */
  name: string;
  /** Empty for none. */
  value: string;
  /** The words on the button that adds the first condition. */
  add?: string;
  onChange: OnText;
}

export function CheckField({ add, ...props }: CheckFieldProps) {
  return (
    <Building {...props} isCondition example="output.text | length > 0">
      {(expression, change) => <Conditions value={expression} add={add} onChange={change} />}
    </Building>
  );
}

export function FormulaField({
  label,
  isChip,
  ...props
}: Omit<CheckFieldProps, "add"> & { label: string; isChip?: boolean }) {
  return (
    <Building {...props} example={isChip ? "item.Amount * 1.2" : "row.Amount * 1.2"}>
      {(expression, change) =>
        expression ? (
          <Lines label={label} value={expression} isChip={isChip} onChange={change} />
        ) : (
          <Start label={label} onChange={change} />
        )
      }
    </Building>
  );
}

function Start({ label, onChange }: { label: string; onChange: (expression: Expression) => void }) {
  const fixed = [
    { key: "text", group: "The same for all", label: "A text", icon: Type, onPick: () => onChange(text("")) },
    {
      key: "number",
      group: "The same for all",
      label: "A number",
      icon: Hash,
      onPick: () => onChange(number(0)),
    },
  ];
  return (
    <Row wrap gap={1} data-last>
      <ReferencePicker
        trigger={
          <Button small icon={Plus} aria-label={`Start with… in “${label}”`}>
            Start with…
          </Button>
        }
        last={fixed}
        onPick={(start) => onChange(start)}
      />
      <ReferencePicker
        trigger={
          <Button small icon={Split} aria-label={`If… in “${label}”`}>
            If…
          </Button>
        }
        onPick={(subject, kind) => onChange(worked("choice", conditionOn(subject, kind), text(""), text("")))}
      />
    </Row>
  );
}
