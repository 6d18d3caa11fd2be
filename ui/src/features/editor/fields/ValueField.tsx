/** A form for any value, made from its JSON Schema. */
import { ChevronDown, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  Button,
  exactNumber,
  IconButton,
  Menu,
  MenuItem,
  reveal,
  Row,
  Select,
  Switch,
  TextArea,
  useTypedNumber,
} from "../../../kit";
import { isRecord, type Schema, schemaOf, typesOf } from "../../plan/schema";
import { ChipField } from "./ChipField";
import { NameChoice } from "./Choice";
import { ConnectionField } from "./ConnectionField";
import { ColumnField, ColumnsField, FileField, SheetField, TableField } from "./DataFields";
import css from "./fields.module.css";
import { FormulaField } from "./FormulaField";
import { CURRENCIES } from "./Lines";
import { ListField, MapField } from "./ListField";
import { ObjectFields } from "./ObjectFields";
import { Problems, useFieldProblems } from "./Problems";
import {
  allowedBy,
  converted,
  isPlain,
  namesIn,
  typeOf,
  TYPES,
  type ValueProps,
  type ValueType,
} from "./values";

/** Shows whatever the value is, even where that is not what the schema wants: the problem says so. */
function PlainControl(props: ValueProps & { kind: ValueType; invalid: boolean }) {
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
    const fields = isRecord(value) ? value : undefined;
    if (!schema.properties) return <MapField {...props} value={fields} />;
    return (
      <div className={css.nested}>
        <ObjectFields {...props} value={fields} />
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

/** The argument whose columns a list names. The mark stands on the list, or on its items. */
function listsColumnsOf(schema: Schema, root: unknown) {
  return typesOf(schema).includes("array")
    ? (schema["x-column"] ?? schemaOf(schema.items, root)["x-column"])
    : undefined;
}

/** Where the schema says what a value names, it is picked and not typed. */
function Control(props: ValueProps & { kind: ValueType; invalid: boolean }) {
  const { label, field, schema, root, value = "", onChange } = props;
  const [isFree, setFree] = useState(false);
  const plain = <PlainControl {...props} />;
  const own = { label, onChange: (next: unknown) => onChange(next), onFree: () => setFree(true) };
  const [listed, names] = [listsColumnsOf(schema, root), namesIn(value)];
  if (isFree) return plain;
  if (listed && names) {
    return (
      <>
        <ColumnsField {...own} of={listed} value={names} />
        <Problems of={names.map((_, at) => `${field}.${at}`)} />
      </>
    );
  }
  if (typeof value !== "string") return plain;
  if (schema["x-table"]) return <TableField {...own} value={value} otherwise={plain} />;
  if (schema["x-formula"])
    return (
      <FormulaField
        name={field}
        label={label}
        value={value}
        onChange={(next, isTyping) => onChange(next, isTyping ? field : undefined)}
      />
    );
  if (schema["x-file"]) {
    return (
      <FileField {...own} wanted={schema["x-file"]} value={value}>
        {plain}
      </FileField>
    );
  }
  if (!isPlain(value)) return plain;
  if (schema["x-sheet"]) return <SheetField {...own} of={schema["x-sheet"]} value={value} />;
  if (schema["x-column"]) return <ColumnField {...own} of={schema["x-column"]} value={value} />;
  if (schema["x-currency"]) return <NameChoice {...own} noun="currency" options={CURRENCIES} value={value} />;
  return plain;
}

/** One value with its name, its problems and, where the schema leaves it open, a choice of its kind. */
export function ValueField({
  head,
  remove,
  ...props
}: ValueProps & { head?: ReactNode; remove?: ReactNode }) {
  const { label, field, schema, root, value, onChange } = props;
  const isInvalid = useFieldProblems([field]).length > 0;
  const isPicked = [schema["x-table"], schema["x-formula"], listsColumnsOf(schema, root)].some(Boolean);
  const kinds = allowedBy(schema);
  // An empty number, or a result in its place, is text, so the choice is remembered.
  const [chosen, setChosen] = useState(typeOf(value));
  const actual = typeof value === "string" && chosen === "number" ? chosen : typeOf(value);
  const kind =
    kinds.find((it) => it === (actual ?? chosen ?? schema["x-usual-type"])) ?? kinds[0] ?? "string";
  const choose = (next: ValueType) => {
    setChosen(next);
    if (next !== kind) onChange(converted(value, next));
  };
  const kindMenu = kinds.length > 1 && !schema.enum && !isPicked && (
    <Menu
      trigger={
        <Button small variant="ghost" aria-label={`${TYPES[kind]}: the kind of “${label}”`}>
          {TYPES[kind]}
          <ChevronDown />
        </Button>
      }
    >
      {kinds.map((it) => (
        <MenuItem key={it} onSelect={() => choose(it)}>
          {TYPES[it]}
        </MenuItem>
      ))}
    </Menu>
  );
  const control = <Control key={kind} {...props} kind={kind} invalid={isInvalid} />;
  const isBare = head === undefined && !kindMenu && (kind === "string" || schema["x-table"] === true);
  // What is picked needs no telling how to type it.
  const marks = [
    schema["x-table"] && value,
    schema["x-file"],
    schemaOf(schema.additionalProperties, root)["x-formula"],
  ];
  const description = marks.some(Boolean) ? undefined : schema.description;
  return (
    <div className={css.value}>
      <div className={css.valueHead}>
        <div className={css.value}>
          {isBare ? control : (head ?? <span className={css.label}>{reveal(label)}</span>)}
        </div>
        {kindMenu}
        {remove}
      </div>
      {!isBare && control}
      <Problems of={[field]} />
      {description && <p className="muted small">{reveal(description)}</p>}
    </div>
  );
}

export function RemoveButton({ label, onClick }: { label: string; onClick: () => void }) {
  return <IconButton small icon={X} label={`Remove “${label}”`} onClick={onClick} />;
}
