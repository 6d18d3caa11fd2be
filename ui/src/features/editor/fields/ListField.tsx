/** Values that a person adds one by one: in a list, or each under a name. */
import { CirclePlus, Plus } from "lucide-react";
import { use } from "react";
import { commands } from "../../../bindings";
import { Button, Input, Row, Stack } from "../../../kit";
import { schemaOf } from "../../plan/schema";
import { ColumnField } from "./DataFields";
import css from "./fields.module.css";
import { ReferencePicker } from "./ReferencePicker";
import { ScopeContext } from "./references";
import { useTyped } from "./useTyped";
import { useWritten } from "./useWritten";
import { RemoveButton, ValueField } from "./ValueField";
import { emptyValue, type Fields, type ValueProps } from "./values";

type Entry = [name: string, value: unknown];

function AddRow({
  label,
  noun,
  isEmpty,
  onAdd,
  onChange,
}: Pick<ValueProps, "label" | "onChange"> & { noun: string; isEmpty: boolean; onAdd: () => void }) {
  const write = useWritten((text) => onChange(text));
  return (
    <Row gap={1} wrap>
      <Button small icon={Plus} aria-label={`Add ${noun} to “${label}”`} onClick={onAdd}>
        Add {noun}
      </Button>
      {isEmpty && (
        <ReferencePicker
          trigger={
            <Button small variant="ghost" icon={CirclePlus} aria-label={`Use a result as “${label}”`}>
              Use a result
            </Button>
          }
          onPick={(expression) => write(() => commands.writePlaceholder(expression))}
        />
      )}
    </Row>
  );
}

export function ListField({ label, field, schema, root, value, onChange }: ValueProps<unknown[]>) {
  const item = schemaOf(schema.items, root);
  return (
    <Stack gap={1}>
      {value.map((entry, at) => (
        <ValueField
          key={at}
          label={`${label} ${at + 1}`}
          field={`${field}.${at}`}
          schema={item}
          root={root}
          value={entry}
          onChange={(next, typedIn) => onChange(value.with(at, next ?? null), typedIn)}
          remove={
            <RemoveButton label={`${label} ${at + 1}`} onClick={() => onChange(value.toSpliced(at, 1))} />
          }
        />
      ))}
      <AddRow
        label={label}
        noun={item["x-table"] ? "a table" : item["x-file"] ? "a file" : "an item"}
        isEmpty={value.length === 0}
        onAdd={() => onChange([...value, item["x-table"] ? "" : emptyValue(item)])}
        onChange={onChange}
      />
    </Stack>
  );
}

export function MapField({ label, field, schema, root, value, onChange }: ValueProps<Fields | undefined>) {
  const scope = use(ScopeContext);
  const item = schemaOf(schema.additionalProperties, root);
  const isFormulas = item["x-formula"] === true;
  const columnsOf = isFormulas ? undefined : schemaOf(schema.propertyNames, root)["x-column"];
  const [entries, keep] = useTyped(value, (fields): Entry[] =>
    !fields && isFormulas ? [["", ""]] : Object.entries(fields ?? {}),
  );
  const change = (next: Entry[], typedIn?: string) => {
    const fields = Object.fromEntries(next.filter(([name]) => name !== ""));
    keep(next, fields);
    onChange(fields, typedIn);
  };
  const entryAt = ([name, entry]: Entry, at: number) => {
    const naming = `Name ${at + 1} in “${label}”`;
    const rename = (next: string, typedIn?: string) => change(entries.with(at, [next, entry]), typedIn);
    const above = entries.slice(0, at).flatMap(([other]) => other || []);
    return (
      <ScopeContext key={at} value={isFormulas ? { ...scope, row: { added: above } } : scope}>
        <div className={css.card}>
          <ValueField
            label={name || `${label} ${at + 1}`}
            field={`${field}.${name}`}
            schema={item}
            root={root}
            value={entry}
            onChange={(next, typedIn) => change(entries.with(at, [name, next ?? null]), typedIn)}
            remove={
              <RemoveButton
                label={name || `${label} ${at + 1}`}
                onClick={() => change(entries.toSpliced(at, 1))}
              />
            }
            head={
              <>
                {columnsOf ? (
                  <ColumnField label={naming} of={columnsOf} value={name} onChange={rename} />
                ) : (
                  <Input
                    aria-label={naming}
                    placeholder={isFormulas ? "Name of the column" : "Name"}
                    value={name}
                    onValue={(next) => rename(next, `${field} name ${at}`)}
                  />
                )}
                {entries.findLastIndex(([other]) => other === name) > at && name && (
                  <p className={css.problem}>This name is used again below, and only that one counts.</p>
                )}
                {!name && entry !== "" && <p className={css.problem}>Give it a name, or it is left out.</p>}
              </>
            }
          />
        </div>
      </ScopeContext>
    );
  };
  const isOfColumns = isFormulas || columnsOf !== undefined;
  return (
    <Stack gap={2}>
      {entries.map(entryAt)}
      <AddRow
        label={label}
        noun={isOfColumns ? "a column" : "a value"}
        isEmpty={entries.length === 0 && !isOfColumns}
        onAdd={() => change([...entries, ["", emptyValue(item)]])}
        onChange={onChange}
      />
    </Stack>
  );
}
