/** What `table.join` keeps, and its keys in pairs: a column of the first table, and its equal in the second. */
import { Plus } from "lucide-react";
import { Button, Field, Row, Select, Stack } from "../../../kit";
import { columnOptions, NamePicker } from "./Choice";
import { ConditionCard } from "./Conditions";
import { ColumnField } from "./DataFields";
import css from "./fields.module.css";
import { useColumnsOf } from "./kinds";
import type { JointForm } from "./ObjectFields";
import { Problems } from "./Problems";
import { type Fields, namesIn, without } from "./values";

type Pair = [left: string, right: string];

const KEPT = [
  { value: "matched", label: "The rows that have a match" },
  { value: "all", label: "Every row, with or without a match" },
  { value: "unmatched", label: "The rows that have no match" },
];

/** Nothing for settings that these menus cannot say, which keep the plain form of their schema. */
export function joinForm(
  args: Fields,
  field: string,
  onChange: (args: Fields) => void,
): JointForm | undefined {
  const [left, right] = [namesIn(args.on), namesIn(args.right_on ?? args.on)];
  const kept = KEPT.find(({ value }) => value === (args.keep ?? "matched"));
  if (!left || left.length !== right?.length || !kept) return undefined;
  const change = (pairs: Pair[]) => {
    const differs = pairs.some(([one, other]) => one !== other);
    onChange({
      ...without(args, "right_on"),
      on: pairs.map(([one]) => one),
      ...(differs && { right_on: pairs.map(([, other]) => other) }),
    });
  };
  const form = (
    <>
      <Stack gap={1}>
        <span className={css.label}>Two rows match if</span>
        <Pairs pairs={left.map((one, at) => [one, right[at] ?? ""])} onChange={change} />
        <Problems deep of={[`${field}.on`, `${field}.right_on`]} />
      </Stack>
      <Field label="From the first table, keep">
        <Select options={KEPT} value={kept.value} onChange={(keep) => onChange({ ...args, keep })} />
      </Field>
      <Problems of={[`${field}.keep`]} />
    </>
  );
  return { names: ["on", "right_on", "keep"], form };
}

function Pairs({ pairs, onChange }: { pairs: Pair[]; onChange: (pairs: Pair[]) => void }) {
  const [left, right] = [useColumnsOf("left"), useColumnsOf("right")];
  const twinOf = (name: string) =>
    right?.length ? (right.find((it) => it.name.toLowerCase() === name.toLowerCase())?.name ?? "") : name;
  return (
    <>
      {pairs.map(([one, other], at) => (
        <ConditionCard
          key={at}
          name={`match ${at + 1}`}
          onRemove={() => onChange(pairs.toSpliced(at, 1))}
          subject={
            <ColumnField
              label={`First table's column in match ${at + 1}`}
              of="left"
              value={one}
              onChange={(next) => onChange(pairs.with(at, [next, twinOf(next) || other]))}
            />
          }
        >
          <span className="muted small">equals, in the second table,</span>
          <ColumnField
            label={`Second table's column in match ${at + 1}`}
            of="right"
            value={other}
            onChange={(next) => onChange(pairs.with(at, [one, next]))}
          />
        </ConditionCard>
      ))}
      <Row>
        <NamePicker
          label="Columns of the first table"
          noun="column"
          options={columnOptions(left)}
          trigger={
            <Button small variant={pairs.length > 0 ? "ghost" : "secondary"} icon={Plus}>
              Add a column to match on
            </Button>
          }
          onPick={(name) => onChange([...pairs, [name, twinOf(name)]])}
        />
      </Row>
    </>
  );
}
