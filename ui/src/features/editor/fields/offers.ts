/** The values that a field can use: the row, the item, the plan's inputs, earlier results and dates. */
import { useQuery } from "@tanstack/react-query";
import { use, useId } from "react";
import { commands, type Expression, type Reference, type ToolSpec } from "../../../bindings";
import { humanize } from "../../../kit";
import { type Kind, TODAY, worked } from "../../plan/operations";
import { fanOf, type Outline, phasesOf, type Row } from "../../plan/outline";
import { propertiesOf, schemaAt, schemaOf, titleOf } from "../../plan/schema";
import { type Names, outputOf } from "../../plan/words";
import { type Shape, useEarlier } from "../data";
import { usePlan, useSession } from "../session";
import { kindOfSchema, sampleWords, useColumnsOf, useKinds } from "./kinds";
import { ScopeContext, useNames } from "./references";

export interface Offer {
  expression: Expression;
  group: string;
  label: string;
  detail?: string;
  kind?: Kind;
  shape?: Shape;
  /** The step must be repeated for each row of this table to use it. */
  repeats?: Expression;
}

export const named = (reference: Reference): Expression => ({ is: "reference", reference });

const number = (digits: string): Expression => ({ is: "number", digits });
const LAST_MONTH = worked("months_earlier", TODAY, number("1"));
const DATES: [string, Expression][] = [
  ["Today", TODAY],
  ["Now", worked("now")],
  ["Some days ago", worked("days_earlier", TODAY, number("7"))],
  ["Some days from today", worked("days_later", TODAY, number("7"))],
  ["The start of this month", worked("start_of_month", TODAY)],
  ["The end of this month", worked("end_of_month", TODAY)],
  ["The start of last month", worked("start_of_month", LAST_MONTH)],
  ["The end of last month", worked("end_of_month", LAST_MONTH)],
];

/** The rows of the steps that this one waits for, however indirectly, the nearest first. */
export function tablesBefore(id: string, outline: Outline, tools: ToolSpec[]): Reference[] {
  const waitsFor = (row: Row | undefined) =>
    (row ? [row, ...phasesOf(row)] : []).flatMap(({ step }) => step.needs);
  const before = new Set(waitsFor(outline.byId.get(id)));
  for (const need of before) for (const next of waitsFor(outline.byId.get(need))) before.add(next);
  return outline.rows
    .filter(({ step }) => before.has(step.id))
    .reverse()
    .flatMap(({ step: { id, ask = [] } }): Reference[] => {
      const decided = ask.filter(({ type }) => type === "decisions").map(({ name }) => [name, "approved"]);
      return [["rows"], ...decided].map((path) => ({ from: "step", id, path }));
    })
    .filter((reference) => {
      const path = reference.from === "step" ? reference.path : [];
      return kindOfSchema(schemaAt(outputOf(reference, { outline, tools }), path)) === "table";
    });
}

function resultsOf(reference: Reference, names: Names) {
  const output = outputOf(reference, names);
  // How a file writes its cells is for the tools that write it back.
  return propertiesOf(schemaOf(output), output).filter(([name]) => name !== "spelling");
}

/** `undefined` until the backend has said which steps come earlier. */
export function useOffers(): Offer[] | undefined {
  const { step, afterwards, withoutItem, evidence, row, call } = use(ScopeContext);
  const [session, names, inputs] = [useSession(), useNames(), usePlan((plan) => plan.inputs)];
  const [{ shapeOf, kindOf }, earlier, columns] = [useKinds(), useEarlier(step), useColumnsOf("rows")];
  const usable = useQuery({
    queryKey: ["usable results", useId()],
    queryFn: () => commands.usableResults(session.work.plan, step),
    gcTime: 0,
  }).data;
  if (!usable) return undefined;

  const offer = (reference: Reference, group: string, label: string, about?: string): Offer => {
    const [expression, shape] = [named(reference), shapeOf(reference)];
    return {
      expression,
      group,
      label,
      shape,
      kind: kindOf(expression),
      detail: shape ? sampleWords(shape) : about,
    };
  };
  const results = (group: string, at: (path: string[]) => Reference): Offer[] => {
    if (outputOf(at([]), names) === undefined) return [];
    const parts = resultsOf(at([]), names);
    if (parts.length === 0) return [offer(at([]), group, "Result")];
    return parts.flatMap(([name, schema]) => {
      const whole = offer(at([name]), group, titleOf(name, schema), schema.description);
      const inner = propertiesOf(schema, undefined).map(([key, part]) =>
        offer(at([name, key]), group, `${whole.label} → ${titleOf(key, part)}`, part.description),
      );
      return inner.length > 0 ? inner : [whole];
    });
  };
  const ofRow = [...new Set([...(columns ?? []).map(({ name }) => name), ...(row?.added ?? [])])].map(
    (name) => offer({ from: "row", path: [name] }, "Columns of the row", name, "Worked out above"),
  );
  const ofItem = [
    ...(earlier?.item?.columns ?? []).map(({ name }) =>
      offer({ from: "item", path: [name] }, "Each item", name),
    ),
    offer({ from: "item", path: [] }, "Each item", "The item"),
  ];
  const isRepeated = fanOf(names.outline.byId.get(step ?? "")) !== undefined;
  const ofRepeating = (table: Reference | undefined): Offer[] => {
    if (table?.from !== "step") return [];
    const group = `Repeat this step for each row of step ${names.outline.byId.get(table.id)?.number ?? ""}`;
    return (shapeOf(table)?.columns ?? []).map((shape) => ({
      expression: named({ from: "item", path: [shape.name] }),
      group,
      label: shape.name,
      detail: sampleWords(shape),
      kind: shape.kind === "blank" ? undefined : shape.kind,
      repeats: named(table),
    }));
  };
  const isUsable = new Set(usable);
  return [
    ...(row ? ofRow : []),
    ...(evidence ? results("The look-up", (path) => ({ from: "evidence", path })) : []),
    ...(afterwards ? results("This step", (path) => ({ from: "this_step", path })) : []),
    ...(isRepeated && !withoutItem ? ofItem : []),
    ...(step !== null && !isRepeated && call?.canRepeat
      ? ofRepeating(tablesBefore(step, names.outline, names.tools)[0])
      : []),
    ...inputs.map(({ name, description }) =>
      offer({ from: "input", name }, "Inputs of the plan", humanize(name), description),
    ),
    ...DATES.slice(0, 1).map(ofDate),
    // The nearest step is the likeliest.
    ...names.outline.rows
      .filter((it) => isUsable.has(it.step.id))
      .reverse()
      .flatMap(({ step: { id, title }, number }) =>
        results(`Step ${number}: ${title}`, (path) => ({ from: "step", id, path })),
      ),
    ...DATES.slice(1).map((date) => ({ ...ofDate(date), group: "Other dates" })),
  ];
}

function ofDate([label, expression]: [string, Expression]): Offer {
  return { expression, group: "The day of the run", label, kind: "date" };
}
