/** Fields whose values are picked from the person's data: a file, a sheet, a table, and columns. */
import { Braces, FolderOpen, Table2 } from "lucide-react";
import { type ReactNode, use } from "react";
import { commands } from "../../../bindings";
import { Button, count, reveal, Row } from "../../../kit";
import { useFormula } from "../../plan/formulas";
import { propertiesOf, type Schema, schemaOf } from "../../plan/schema";
import { referenceWords } from "../../plan/words";
import { usePickFile, useSheets } from "../data";
import { ChoiceButton, columnOptions, NameChoice, NameList } from "./Choice";
import css from "./fields.module.css";
import { useColumnsOf, useKinds } from "./kinds";
import type { Pick } from "./Picker";
import { ReferencePicker } from "./ReferencePicker";
import { ScopeContext, useNames } from "./references";
import { isPlain } from "./values";
import { useWritten } from "./useWritten";

interface DataProps<Value> {
  label: string;
  value: Value;
  /** Gives way to the field that takes any value. */
  onFree?: () => void;
  onChange: (value: Value) => void;
}

type FileKind = NonNullable<Schema["x-file"]>;

const MOST_AT_HAND = 4;

/** The files that the plan's steps use in the same way, the last first. So one that is read is not offered to write over. */
function useFilesOfPlan(wanted: FileKind): string[] {
  const { outline, tools } = useNames();
  const paths = outline.rows.flatMap(({ step }) => {
    const root = tools.find(({ name }) => name === step.tool)?.arguments;
    return propertiesOf(schemaOf(root), root)
      .filter(([, schema]) => schema["x-file"] === wanted)
      .map(([name]) => step.with[name]);
  });
  return [...new Set(paths.reverse().filter(isPlain))].filter(Boolean).slice(0, MOST_AT_HAND);
}

/** Adds the system's dialog, and the files of other steps, to a field for a file's name. */
export function FileField({
  label,
  value,
  wanted,
  onChange,
  children,
}: DataProps<string> & { wanted: FileKind; children: ReactNode }) {
  const [pickFile, atHand] = [usePickFile(), useFilesOfPlan(wanted)];
  const tables = wanted.endsWith("table");
  const suggested = (isPlain(value) && value) || (tables ? "Result.xlsx" : "Result.txt");
  const choose = async () => {
    const path = await pickFile({
      title: "Choose a file",
      tables,
      newName: wanted.startsWith("new") ? suggested : undefined,
    });
    if (path !== null) onChange(path);
  };
  return (
    <>
      <div className={css.file}>
        <div className={css.value}>{children}</div>
        <Button
          icon={FolderOpen}
          aria-label={`Choose “${label}”`}
          title="Choose a file"
          onClick={() => void choose()}
        >
          {!value && "Choose…"}
        </Button>
      </div>
      {!value && atHand.length > 0 && (
        <Row wrap gap={1}>
          {atHand.map((path) => (
            <Button key={path} small className={css.atHand} title={path} onClick={() => onChange(path)}>
              <span className="truncate">{reveal(path)}</span>
            </Button>
          ))}
        </Row>
      )}
    </>
  );
}

export function SheetField({ of, ...props }: DataProps<string> & { of: string }) {
  const path = use(ScopeContext).call?.args[of];
  const sheets = useSheets(isPlain(path) ? path : null);
  return <NameChoice {...props} noun="sheet" options={sheets?.map((name) => ({ name, icon: Table2 }))} />;
}

export function ColumnField({ of, ...props }: DataProps<string> & { of: string }) {
  return <NameChoice {...props} noun="column" options={columnOptions(useColumnsOf(of))} />;
}

export function ColumnsField({ of, ...props }: DataProps<string[]> & { of: string }) {
  return <NameList {...props} noun="column" options={columnOptions(useColumnsOf(of))} />;
}

interface TableFieldProps extends DataProps<string> {
  /** It is an expression, and not a template. */
  isBare?: boolean;
  placeholder?: string;
  first?: Pick[];
  /** What is shown for a text that is more than the name of a table. */
  otherwise: ReactNode;
}

export function TableField({
  label,
  value,
  isBare,
  placeholder = "Choose a table…",
  first,
  otherwise,
  onFree,
  onChange,
}: TableFieldProps) {
  const [names, { shapeOf }, formula] = [useNames(), useKinds(), useFormula(value)];
  const write = useWritten(onChange);
  const expression = value ? formula?.whole.expression : undefined;
  const isNamed = expression?.is === "reference" && (isBare === true || !isPlain(value));
  if (value && formula?.text && !isNamed) return otherwise;
  const reference = isNamed ? expression.reference : undefined;
  const title = reference?.from === "step" ? names.outline.byId.get(reference.id)?.step.title : undefined;
  const rows = reference && shapeOf(reference)?.count;
  const about = [title, typeof rows === "number" && count(rows, "row")].filter(Boolean).join(" · ");
  return (
    <>
      <ReferencePicker
        trigger={
          <ChoiceButton
            label={label}
            icon={isNamed ? Table2 : undefined}
            placeholder={placeholder}
            chosen={reference ? referenceWords(reference, names) : ""}
          />
        }
        wants={isBare ? ["table", "list"] : ["table"]}
        first={first}
        last={
          onFree && [
            { key: "free", group: "Otherwise", label: "Write it out…", icon: Braces, onPick: onFree },
          ]
        }
        onPick={(next) => write(() => (isBare ? commands.writeFormula : commands.writePlaceholder)(next))}
      />
      {about && <p className={css.detail}>{reveal(about)}</p>}
    </>
  );
}
