/** What kind of value an expression gives, from the person's data where that has been read, or else from schemas. */
import { Calendar, CircleCheck, Hash, List, type LucideIcon, Rows3, Table2, Type } from "lucide-react";
import { use } from "react";
import type { Expression, Reference } from "../../../bindings";
import { count } from "../../../kit";
import { type Kind, OPERATIONS } from "../../plan/operations";
import { type Schema, schemaAt, typesOf } from "../../plan/schema";
import { outputOf } from "../../plan/words";
import { type Shape, useColumns, useEarlier } from "../data";
import { usePlan } from "../session";
import { ScopeContext, useNames } from "./references";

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

/** The columns of the table in one of the call's arguments. */
export function useColumnsOf(argument: string): Shape[] | undefined {
  const { step, call } = use(ScopeContext);
  const columns = useColumns(step, argument);
  return call?.isOwn ? columns : [];
}

export function useKinds() {
  const [names, inputs] = [useNames(), usePlan((plan) => plan.inputs)];
  const [earlier, row] = [useEarlier(use(ScopeContext).step), useColumnsOf("rows")];
  const shapeOf = (reference: Reference): Shape | undefined => {
    const within = (shapes: Shape[] | undefined, [key, ...rest]: string[]): Shape | undefined => {
      const shape = shapes?.find(({ name }) => name === key);
      const isEntry = shape?.kind === "table" && rest.length > 1;
      return rest.length > 0 ? within(shape?.columns, rest.slice(Number(isEntry))) : shape;
    };
    if (reference.from === "row") return within(row, reference.path);
    if (reference.from === "item")
      return reference.path.length > 0
        ? within(earlier?.item?.columns, reference.path)
        : (earlier?.item ?? undefined);
    if (reference.from !== "step") return undefined;
    return within(
      earlier?.results.filter(({ step }) => step === reference.id),
      reference.path,
    );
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
    return declared ?? kindOfShape(shapeOf(reference));
  };
  return { shapeOf, kindOf };
}
