/** What kind of value an expression gives, from the person's data where that has been read, or else from schemas. */
import { Calendar, CircleCheck, Hash, List, type LucideIcon, Rows3, Table2, Type } from "lucide-react";
import { use } from "react";
import type { Expression, Reference } from "../../../bindings";
import { count } from "../../../kit";
import { useFormulas } from "../../plan/formulas";
import { type Kind, OPERATIONS } from "../../plan/operations";
import { type Schema, schemaAt, typesOf } from "../../plan/schema";
import { outputOf } from "../../plan/words";
import { type Shape, useColumns, useEarlier } from "../data";
import { usePlan } from "../session";
import { ScopeContext, useNames } from "./references";
import { isPlain } from "./values";

export const KIND_ICONS: Record<Kind, LucideIcon> = {
  text: Type,
  number: Hash,
  date: Calendar,
  yes_no: CircleCheck,
  list: List,
  record: Rows3,
  table: Table2,
};

export const INPUT_KINDS = { text: "text", date: "date", number: "number", boolean: "yes_no" } as const;

const BY_TYPE: Partial<Record<string, Kind>> = {
  string: "text",
  number: "number",
  integer: "number",
  boolean: "yes_no",
  array: "list",
  object: "record",
};

export function kindOfSchema(schema: Schema): Kind | undefined {
  const [type, other] = typesOf(schema);
  if (schema["x-table"]) return "table";
  if (schema.format === "date") return "date";
  return other === undefined ? BY_TYPE[type ?? ""] : undefined;
}

/** A column with nothing in it yet could be of any kind. */
export function kindOfShape(shape: Shape | undefined): Kind | undefined {
  return shape?.kind === "blank" ? undefined : shape?.kind;
}

/** A glimpse of the data, to know it by. */
export function sampleWords({ kind, samples, count: rows, columns }: Shape): string {
  const names = columns.map(({ name }) => name).join(", ");
  if (kind === "table") return [rows !== null && count(rows, "row"), names].filter(Boolean).join(" · ");
  return kind === "record" ? names : samples.join(" · ") || "Empty so far";
}

function within(shapes: Shape[] | undefined, [key, ...rest]: string[]): Shape | undefined {
  const shape = shapes?.find(({ name }) => name === key);
  const isEntry = shape?.kind === "table" && rest.length > 1;
  return rest.length > 0 ? within(shape?.columns, rest.slice(Number(isEntry))) : shape;
}

/** What an earlier step's result is like. */
function useResultShapes() {
  const [{ outline }, earlier] = [useNames(), useEarlier(use(ScopeContext).step)];
  const formula = useFormulas(outline.rows.flatMap(({ step }) => step.for_each ?? []));
  const tried = (reference: Reference) =>
    reference.from === "step"
      ? within(
          earlier?.results.filter(({ step }) => step === reference.id),
          reference.path,
        )
      : undefined;
  // Only a run says which items get done, but they have the columns of the table that they come from.
  const itemsDone = (reference: Reference): Shape | undefined => {
    if (reference.from !== "step" || reference.path.join() !== "items") return undefined;
    const list = formula(outline.byId.get(reference.id)?.step.for_each ?? "")?.whole.expression;
    const shape = list?.is === "reference" ? tried(list.reference) : undefined;
    return shape?.kind === "table" ? { ...shape, count: null } : undefined;
  };
  return (reference: Reference) => tried(reference) ?? itemsDone(reference);
}

/** The columns of the table in one of the call's arguments. */
export function useColumnsOf(argument: string): Shape[] | undefined {
  const { step, call } = use(ScopeContext);
  const [columns, shapeOf, value] = [useColumns(step, argument), useResultShapes(), call?.args[argument]];
  const text = columns?.length === 0 && typeof value === "string" && !isPlain(value) ? value : "";
  const table = useFormulas([text])(text)?.whole.expression;
  if (!call?.isOwn) return [];
  return table?.is === "reference" ? (shapeOf(table.reference)?.columns ?? columns) : columns;
}

export function useKinds() {
  const [names, inputs] = [useNames(), usePlan((plan) => plan.inputs)];
  const [earlier, row] = [useEarlier(use(ScopeContext).step), useColumnsOf("rows")];
  const resultShape = useResultShapes();
  const shapeOf = (reference: Reference): Shape | undefined => {
    if (reference.from === "row") return within(row, reference.path);
    if (reference.from === "item")
      return reference.path.length > 0
        ? within(earlier?.item?.columns, reference.path)
        : (earlier?.item ?? undefined);
    return resultShape(reference);
  };
  const kindOf = (expression: Expression): Kind | undefined => {
    if (expression.is === "worked") {
      const [{ gives }, chosen] = [OPERATIONS[expression.by], expression.parts[1]];
      return gives === "same" ? chosen && kindOf(chosen) : gives;
    }
    if (expression.is !== "reference") return expression.is;
    const { reference } = expression;
    if (reference.from === "input") {
      const input = inputs.find(({ name }) => name === reference.name);
      return input && INPUT_KINDS[input.type];
    }
    const declared = kindOfSchema(schemaAt(outputOf(reference, names), reference.path));
    const seen = kindOfShape(shapeOf(reference));
    return declared === "list" && seen === "table" ? seen : (declared ?? seen);
  };
  return { shapeOf, kindOf };
}
