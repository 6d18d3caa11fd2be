/** A form for any value, made from its JSON Schema. */
import { ChevronDown, CirclePlus, Plus, X } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import { commands } from "../../../bindings";
import {
  Button,
  exactNumber,
  IconButton,
  Input,
  Menu,
  MenuItem,
  reveal,
  Row,
  Select,
  Stack,
  Switch,
  TextArea,
  useTypedNumber,
} from "../../../kit";
import { isRecord, propertiesOf, type Schema, schemaOf, titleOf, typesOf } from "../../plan/schema";
import { ChipField } from "./ChipField";
import { ConnectionField } from "./ConnectionField";
import css from "./fields.module.css";
import { ReferencePicker } from "./ReferencePicker";
import { ScopeContext } from "./references";
import { useWritten } from "./useWritten";
import { useTyped } from "./useTyped";

const KINDS = {
  string: "Text",
  number: "Number",
  boolean: "Yes or no",
  array: "List",
  object: "Named values",
};
const EMPTY: Record<Kind, unknown> = { string: "", number: 0, boolean: false, array: [], object: {} };
type Kind = keyof typeof KINDS;

interface ValueProps<Value = unknown> {
  label: string;
  /** As problems name it: `with.headers.accept`. */
  field: string;
  schema: Schema;
  /** The schema that references point into. */
  root: unknown;
  value: Value;
  /** `undefined` leaves the value out. `field` is given while typing. */
  onChange: (value: unknown, field?: string) => void;
}

function kindsOf(schema: Schema): Kind[] {
  const types = typesOf(schema).map((type) => (type === "integer" ? "number" : type));
  const all = Object.keys(KINDS) as Kind[];
  const allowed = all.filter((kind) => types.includes(kind));
  return allowed.length > 0 ? allowed : schema.properties ? ["object"] : all;
}

function kindOf(value: unknown): Kind | undefined {
  const kind = Array.isArray(value) ? "array" : typeof value;
  return value !== null && kind in KINDS ? (kind as Kind) : undefined;
}

function emptyValue(schema: Schema): unknown {
  return schema.default ?? schema.enum?.[0] ?? EMPTY[kindsOf(schema)[0] ?? "string"];
}

/** Shows whatever the value is, even where that is not what the schema wants: the problem says so. */
function Control(props: ValueProps & { kind: Kind; invalid: boolean }) {
  const { label, field, schema, value, kind, invalid, onChange } = props;
  const written = typeof value === "string" || typeof value === "number" ? String(value) : "";
  const { text, cause, type } = useTypedNumber({
    label,
    name: field,
    value,
    written,
    fit: (number) => (number === null ? "" : exactNumber(number)),
    // A result or an input may stand where a number is wanted.
    other: (typed) => (kind !== "number" || typed.includes("{{") ? typed : undefined),
    onChange: (next) => onChange(next, field),
  });
  if (Array.isArray(value) || (kind === "array" && !value))
    return <ListField {...props} value={Array.isArray(value) ? value : []} />;
  if (isRecord(value) || (kind === "object" && !value)) {
    const Fields = schema.properties ? ObjectFields : MapField;
    return (
      <div className={css.nested}>
        <Fields {...props} value={isRecord(value) ? value : undefined} />
      </div>
    );
  }
  if (schema["x-connection"])
    return <ConnectionField label={label} kind={schema["x-connection"]} value={text} onChange={onChange} />;
  if (schema.enum && (value === undefined || schema.enum.includes(value))) {
    const choices = schema.enum;
    const options = choices.map((choice, at) => ({ value: String(at), label: String(choice) }));
    return (
      <Select
        aria-label={label}
        value={String(choices.indexOf(value ?? schema.default))}
        options={options}
        onChange={(at) => onChange(choices[Number(at)])}
      />
    );
  }
  if (typeof value === "boolean" || (kind === "boolean" && !value)) {
    return (
      <Switch label={label} hideLabel checked={(value ?? schema.default) === true} onChange={onChange} />
    );
  }
  if (schema["x-literal"]) {
    return (
      <>
        <TextArea aria-label={label} aria-invalid={invalid} spellCheck={false} value={text} onValue={type} />
        {cause && <p className={css.problem}>{cause}</p>}
      </>
    );
  }
  return (
    <>
      <ChipField
        label={label}
        value={text}
        multiline={schema["x-multiline"]}
        invalid={invalid || cause !== undefined}
        whole={kind !== "string"}
        onChange={type}
      />
      {cause && <p className={css.problem}>{cause}</p>}
      {!text && (
        <Row wrap gap={1}>
          {schema.examples
            ?.filter((it) => typeof it === "string")
            .map((it) => (
              <Button key={it} small onClick={() => onChange(it)}>
                {it}
              </Button>
            ))}
        </Row>
      )}
    </>
  );
}

/** One value with its name, its problems and, where the schema leaves it open, a choice of its kind. */
function ValueField({ head, remove, ...props }: ValueProps & { head?: ReactNode; remove?: ReactNode }) {
  const { label, field, schema, value, onChange } = props;
  const problems = use(ScopeContext).problems.filter((problem) => problem.field === field);
  const kinds = kindsOf(schema);
  // An empty number, or a result in its place, is text, so the choice is remembered.
  const [chosen, setChosen] = useState(kindOf(value));
  const actual = typeof value === "string" && chosen === "number" ? chosen : kindOf(value);
  const kind = kinds.find((it) => it === actual) ?? kinds[0] ?? "string";
  const choose = (next: Kind) => {
    setChosen(next);
    if (next !== kind) onChange(converted(value, next));
  };
  const kindMenu = kinds.length > 1 && !schema.enum && (
    <Menu
      trigger={
        <Button small variant="ghost" aria-label={`${KINDS[kind]}: the kind of “${label}”`}>
          {KINDS[kind]}
          <ChevronDown />
        </Button>
      }
    >
      {kinds.map((it) => (
        <MenuItem key={it} onSelect={() => choose(it)}>
          {KINDS[it]}
        </MenuItem>
      ))}
    </Menu>
  );
  const control = <Control key={kind} {...props} kind={kind} invalid={problems.length > 0} />;
  const isBare = head === undefined && !kindMenu && kind === "string";
  return (
    <div className={css.value}>
      <div className={css.valueHead}>
        <div>{isBare ? control : (head ?? <span className={css.label}>{reveal(label)}</span>)}</div>
        {kindMenu}
        {remove}
      </div>
      {!isBare && control}
      {problems.map(({ message }) => (
        <p key={message} className={css.problem}>
          {message}
        </p>
      ))}
      {schema.description && <p className="muted small">{reveal(schema.description)}</p>}
    </div>
  );
}

function converted(value: unknown, kind: Kind): unknown {
  if (kind === "array" && typeof value === "string" && value) return [value];
  if (kind === "string" && typeof value === "number") return String(value);
  if (kind !== "number" || typeof value !== "string") return EMPTY[kind];
  // Other text is typed again, and read then. A 0 in its place would pass unnoticed.
  return /^-?\d{1,15}(\.\d{1,2})?$/.test(value) ? Number(value) : value.includes("{{") ? value : "";
}

function RemoveButton({ label, onClick }: { label: string; onClick: () => void }) {
  return <IconButton small icon={X} label={`Remove “${label}”`} onClick={onClick} />;
}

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
          onPick={(reference) => write(() => commands.writePlaceholder(reference))}
        />
      )}
    </Row>
  );
}

function ListField({ label, field, schema, root, value, onChange }: ValueProps<unknown[]>) {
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
        noun="an item"
        isEmpty={value.length === 0}
        onAdd={() => onChange([...value, emptyValue(item)])}
        onChange={onChange}
      />
    </Stack>
  );
}

type Fields = Record<string, unknown> | undefined;

function MapField({ label, field, schema, root, value, onChange }: ValueProps<Fields>) {
  const item = schemaOf(schema.additionalProperties, root);
  const [entries, keep] = useTyped(value, (fields) => Object.entries(fields ?? {}));
  const change = (next: [string, unknown][], typedIn?: string) => {
    const fields = Object.fromEntries(next.filter(([name]) => name !== ""));
    keep(next, fields);
    onChange(fields, typedIn);
  };
  return (
    <Stack gap={2}>
      {entries.map(([name, entry], at) => (
        <ValueField
          key={at}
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
              <Input
                aria-label={`Name ${at + 1} in “${label}”`}
                placeholder="Name"
                value={name}
                onValue={(next) => change(entries.with(at, [next, entry]), `${field} name ${at}`)}
              />
              {entries.findLastIndex(([other]) => other === name) > at && name && (
                <p className={css.problem}>This name is used again below, and only that one counts.</p>
              )}
              {!name && entry !== "" && <p className={css.problem}>Give it a name, or it is left out.</p>}
            </>
          }
        />
      ))}
      <AddRow
        label={label}
        noun="a value"
        isEmpty={entries.length === 0}
        onAdd={() => change([...entries, ["", emptyValue(item)]])}
        onChange={onChange}
      />
    </Stack>
  );
}

function isBlank(value: unknown): boolean {
  return value === undefined || value === "" || (Array.isArray(value) && value.length === 0);
}

/** The fields that a schema names. Optional ones that are not set wait behind a button. */
export function ObjectFields({
  field,
  schema,
  root,
  value = {},
  onChange,
}: Omit<ValueProps<Fields>, "label">) {
  const [opened, setOpened] = useState<string[]>([]);
  const known = propertiesOf(schema, root);
  const strays = Object.keys(value).filter((name) => !known.some(([other]) => other === name));
  const isRequired = (name: string) => schema.required?.includes(name) ?? false;
  const isShown = (name: string) => isRequired(name) || opened.includes(name) || Object.hasOwn(value, name);
  const without = (name: string) =>
    Object.fromEntries(Object.entries(value).filter(([other]) => other !== name));
  const set = (name: string) => (next: unknown, typedIn?: string) => {
    if (!opened.includes(name)) setOpened([...opened, name]);
    onChange(
      isBlank(next) && !isRequired(name) && !strays.includes(name)
        ? without(name)
        : { ...value, [name]: next },
      typedIn,
    );
  };
  const drop = (name: string) => {
    setOpened(opened.filter((other) => other !== name));
    if (Object.hasOwn(value, name)) onChange(without(name));
  };
  const all = [...known, ...strays.map((name): [string, Schema] => [name, {}])];
  const hidden = all.filter(([name]) => !isShown(name));
  return (
    <Stack>
      {all
        .filter(([name]) => isShown(name))
        .map(([name, property]) => {
          const label = titleOf(name, property);
          return (
            <ValueField
              key={name}
              label={label}
              head={<span className={css.label}>{reveal(label)}</span>}
              field={`${field}.${name}`}
              schema={property}
              root={root}
              value={Object.hasOwn(value, name) ? value[name] : undefined}
              onChange={set(name)}
              remove={!isRequired(name) && <RemoveButton label={label} onClick={() => drop(name)} />}
            />
          );
        })}
      {hidden.length > 0 && (
        <Row wrap gap={1}>
          {hidden.map(([name, property]) => (
            <Button
              key={name}
              small
              variant="ghost"
              icon={Plus}
              title={property.description}
              onClick={() => setOpened([...opened, name])}
            >
              {reveal(titleOf(name, property))}
            </Button>
          ))}
        </Row>
      )}
    </Stack>
  );
}
