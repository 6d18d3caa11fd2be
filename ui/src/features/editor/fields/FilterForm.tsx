/** The conditions of `table.filter`. */
import { Plus } from "lucide-react";
import { use, useMemo, useState } from "react";
import { commands, type Expression } from "../../../bindings";
import { Button, Row, Select, Stack } from "../../../kit";
import type { Kind } from "../../plan/operations";
import { isRecord } from "../../plan/schema";
import { type Shape, useColumnValues } from "../data";
import { ChipField } from "./ChipField";
import { columnOptions, NameList, NamePicker, valueOptions } from "./Choice";
import { ConditionCard, MatchChoice } from "./Conditions";
import { ColumnField } from "./DataFields";
import css from "./fields.module.css";
import { KIND_ICONS, kindOfShape, sampleWords, useColumnsOf } from "./kinds";
import type { JointForm } from "./ObjectFields";
import { named } from "./offers";
import { number, Operand, text } from "./Operand";
import { Problems } from "./Problems";
import { ScopeContext } from "./references";
import { fitsMenus, useBuilt } from "./useBuilt";
import { type Fields, isPlain, without } from "./values";

type Takes = "nothing" | "same" | "list" | "days" | Kind;

/** In the order of the menu. The first that suits a column is the one that a new condition starts with. */
const TESTS: [is: string, words: string, takes: Takes, suits: Kind[]][] = [
  ["more than N days ago", "is more than … days ago", "days", ["date"]],
  ["in the last N days", "is in the last … days", "days", ["date"]],
  ["not in the last N days", "is not in the last … days", "days", ["date"]],
  ["in the next N days", "is in the next … days", "days", ["date"]],
  ["more than N days ahead", "is more than … days ahead", "days", ["date"]],
  ["before", "is before", "date", ["date"]],
  ["after", "is after", "date", ["date"]],
  ["on or before", "is on or before", "date", ["date"]],
  ["on or after", "is on or after", "date", ["date"]],
  ["more than", "is more than", "same", ["number"]],
  ["at least", "is at least", "same", ["number"]],
  ["less than", "is less than", "same", ["number"]],
  ["at most", "is at most", "same", ["number"]],
  ["equal to", "is", "same", ["text", "number", "date", "yes_no"]],
  ["not equal to", "is not", "same", ["text", "number", "date", "yes_no"]],
  ["one of", "is one of", "list", ["text", "number"]],
  ["none of", "is none of", "list", ["text", "number"]],
  ["containing", "contains", "text", ["text"]],
  ["not containing", "does not contain", "text", ["text"]],
  ["empty", "is empty", "nothing", ["text", "number", "date", "yes_no"]],
  ["not empty", "is not empty", "nothing", ["text", "number", "date", "yes_no"]],
  ["a number", "is a number", "nothing", ["text", "number"]],
  ["a date", "is a date", "nothing", ["text", "date"]],
];

/** The keys of a condition, which can also stand beside `rows` if there is only one. */
const OWN = ["column", "is", "value", "other_column"];

const testOf = ({ is = "equal to" }: Fields) => TESTS.find(([name]) => name === is);
const suiting = (kind: Kind | undefined) => TESTS.filter(([, , , suits]) => !kind || suits.includes(kind));

function conditionOn(column: string, columns: Shape[] | undefined): Fields {
  const kind = kindOfShape(columns?.find(({ name }) => name === column));
  return { column, is: suiting(kind ?? "text")[0]?.[0] };
}

function isSayable(condition: unknown): condition is Fields {
  if (!isRecord(condition)) return false;
  const { column = "", other_column: other = "", value = "" } = condition;
  const [, , takes] = testOf(condition) ?? [];
  const isSingle = (it: unknown) => ["string", "number", "boolean"].includes(typeof it);
  const isList =
    takes === "list" && Array.isArray(value) && value.every((it) => isPlain(it) || typeof it === "number");
  return (
    isPlain(column) &&
    isPlain(other) &&
    takes !== undefined &&
    (isSingle(value) || isList) &&
    (other === "" || (value === "" && takes !== "list"))
  );
}

type OnArguments = (args: Fields, typedIn?: string) => void;

/** Nothing for conditions that these menus cannot say, which keep the plain form of their schema. */
export function filterForm(args: Fields, field: string, onChange: OnArguments): JointForm | undefined {
  const single = Object.fromEntries(Object.entries(args).filter(([name]) => OWN.includes(name)));
  const hasSingle = Object.keys(single).length > 0;
  const conditions = args.conditions ?? (hasSingle ? [single] : []);
  const isMatchPlain = args.match === undefined || args.match === "all" || args.match === "any";
  if (
    !Array.isArray(conditions) ||
    !conditions.every(isSayable) ||
    !isMatchPlain ||
    (hasSingle && args.conditions)
  )
    return undefined;
  const change = (next: Fields[], typedIn?: string) => {
    const rest = without(args, ...OWN, "conditions", ...(next.length > 1 ? [] : ["match"]));
    onChange(
      next.length > 1 || (next.length > 0 && args.conditions)
        ? { ...rest, conditions: next }
        : { ...rest, ...next[0] },
      typedIn,
    );
  };
  const names = [...OWN, "conditions", "match"];
  const form = (
    <Stack gap={1}>
      <span className={css.label}>Keep a row if</span>
      {conditions.length > 1 && (
        <MatchChoice
          isAny={args.match === "any"}
          onChange={(isAny) => onChange({ ...args, match: isAny ? "any" : "all" })}
        />
      )}
      <FilterConditions field={field} conditions={conditions} onChange={change} />
      <Problems deep of={names.map((name) => `${field}.${name}`)} />
    </Stack>
  );
  return { names, form };
}

function FilterConditions({
  field,
  conditions,
  onChange,
}: {
  field: string;
  conditions: Fields[];
  onChange: (conditions: Fields[], typedIn?: string) => void;
}) {
  const [columns, outer] = [useColumnsOf("rows"), use(ScopeContext)];
  const scope = useMemo(() => ({ ...outer, formula: field }), [outer, field]);
  return (
    <ScopeContext value={scope}>
      {conditions.map((condition, at) => (
        <Condition
          key={at}
          name={`condition ${at + 1}`}
          condition={condition}
          columns={columns}
          onChange={(next, isTyping) =>
            onChange(conditions.with(at, next), isTyping ? `${field}.conditions.${at}` : undefined)
          }
          onRemove={() => onChange(conditions.toSpliced(at, 1))}
        />
      ))}
      <Row>
        <NamePicker
          label="Columns to look at"
          noun="column"
          options={columnOptions(columns)}
          trigger={
            <Button small variant={conditions.length > 0 ? "ghost" : "secondary"} icon={Plus}>
              Add a condition on a column
            </Button>
          }
          onPick={(column) => onChange([...conditions, conditionOn(column, columns)])}
        />
      </Row>
    </ScopeContext>
  );
}

interface ConditionProps {
  name: string;
  condition: Fields;
  columns: Shape[] | undefined;
  onChange: (condition: Fields, isTyping?: boolean) => void;
}

function Condition({ onRemove, ...props }: ConditionProps & { onRemove: () => void }) {
  const { name, condition, columns, onChange } = props;
  const column = isPlain(condition.column) ? condition.column : "";
  const kindOf = (wanted: string) => kindOfShape(columns?.find((it) => it.name === wanted));
  const [kind, [is = "", , takes = "same"] = []] = [kindOf(column), testOf(condition)];
  const tests = TESTS.filter((test) => test[0] === is || suiting(kind).includes(test));
  const choose = (next: string) => {
    const isAlike = testOf({ is: next })?.[2] === takes;
    onChange({ ...(isAlike ? condition : without(condition, "value", "other_column")), is: next });
  };
  const look = (next: string) => {
    const isAlike = !kind || !kindOf(next) || kindOf(next) === kind;
    onChange(isAlike ? { ...condition, column: next } : conditionOn(next, columns));
  };
  const wanted = takes === "days" ? "number" : takes === "same" ? kind : takes;
  return (
    <ConditionCard
      name={name}
      onRemove={onRemove}
      subject={<ColumnField label={`Column of ${name}`} of="rows" value={column} onChange={look} />}
    >
      <Select
        aria-label={`Test of ${name}`}
        value={is}
        options={tests.map(([value, label]) => ({ value, label }))}
        onChange={choose}
      />
      {wanted !== "nothing" && (
        <div className={css.line}>
          <Compared key={takes} {...props} column={column} kind={wanted} isDays={takes === "days"} />
          {takes === "days" && <span>days</span>}
        </div>
      )}
    </ConditionCard>
  );
}

function expressionOf({ value = "", other_column: other }: Fields): Expression | undefined {
  if (typeof other === "string" && other) return named({ from: "row", path: [other] });
  if (typeof value === "boolean") return { is: "yes_no", yes: value };
  return typeof value === "number" ? number(value) : isPlain(value) ? text(value) : undefined;
}

/** What a condition compares its column with. */
function Compared({
  name,
  condition,
  columns = [],
  column,
  kind,
  isDays,
  onChange,
}: ConditionProps & { column: string; kind?: Kind; isDays: boolean }) {
  const [label, { step, call }, [isFree, setFree]] = [`Value of ${name}`, use(ScopeContext), useState(false)];
  const isListed = call?.isOwn && kind !== "number" && kind !== "date";
  const values = valueOptions(
    useColumnValues(step, { of: "argument", name: "rows" }, isListed ? column : null),
  );
  const set = (key: string, value: unknown, isTyping?: boolean) =>
    onChange(
      { ...without(condition, "value", "other_column"), ...(value !== undefined && { [key]: value }) },
      isTyping,
    );
  const own = expressionOf(condition);
  const template = typeof condition.value === "string" && !own ? condition.value : "";
  const built = useBuilt(template, commands.writePlaceholder, (next, isTyping) =>
    set("value", next, isTyping),
  );
  const written = (
    <ChipField
      label={label}
      value={typeof condition.value === "string" ? condition.value : ""}
      onChange={(next) => set("value", next || undefined, true)}
    />
  );
  if (isFree) return written;
  if (kind === "list") {
    if (template) return written;
    const listed: unknown[] = [condition.value ?? []].flat();
    const change = (next: string[]) =>
      set(
        "value",
        next.map((it) => listed.find((old) => String(old) === it) ?? it),
      );
    return (
      <NameList
        label={label}
        noun="value"
        options={values}
        value={listed.map(String)}
        onChange={change}
        onFree={() => setFree(true)}
      />
    );
  }
  if (built.isBeyond || (built.expression && !fitsMenus(built.expression, false))) return written;
  const change = (next: Expression, isTyping?: boolean) => {
    if (next.is === "text" && isPlain(next.text)) set("value", next.text || undefined, isTyping);
    else if (next.is === "number") set("value", Number(next.digits), isTyping);
    else built.change(next, isTyping);
  };
  const others = columns
    .filter((it) => !isDays && it.name !== column && (!kind || !kindOfShape(it) || it.kind === kind))
    .map((it) => ({
      key: `column ${it.name}`,
      group: "Another column of the row",
      label: it.name,
      detail: sampleWords(it),
      icon: KIND_ICONS[kindOfShape(it) ?? "text"],
      onPick: () => set("other_column", it.name),
    }));
  const value = built.expression ?? own;
  return (
    value && (
      <Operand
        label={label}
        kind={kind}
        values={isListed ? values : []}
        more={others}
        value={value}
        onChange={change}
      />
    )
  );
}
