/** The values that a field can use: the plan's inputs, and the results of steps that come earlier. */
import { createContext, use } from "react";
import type { Plan, Problem, ToolSpec } from "../../../bindings";
import { humanize } from "../../../kit";
import type { Reference } from "../../plan/expressions";
import { earlierThan, outlineOf } from "../../plan/outline";
import { useTools } from "../../plan/queries";
import { propertiesOf, type Schema, schemaAt, schemaOf, titleOf } from "../../plan/schema";
import type { Names } from "../../plan/words";
import { usePlan } from "../session";

export interface Scope {
  /** The step that the fields belong to. Without one, every step's result can be used. */
  step: string | null;
  /** A check and an undo come after the step, and can use its own result. */
  afterwards: boolean;
  problems: Problem[];
}

export const ScopeContext = createContext<Scope>({ step: null, afterwards: false, problems: [] });

export function useNames(): Names {
  const outline = usePlan(outlineOf);
  return { outline, tools: useTools(), tool: outline.byId.get(use(ScopeContext).step ?? "")?.step.tool };
}

export interface Offer {
  reference: Reference;
  group: string;
  label: string;
  schema: Schema;
}

const INPUT_TYPES = { text: "string", date: "string", number: "number", boolean: "boolean" };

export function offersIn({ step, afterwards }: Scope, plan: Plan, tools: ToolSpec[]): Offer[] {
  const outline = outlineOf(plan);
  const results = (tool: string | null, group: string, at: (path: string[]) => Reference): Offer[] => {
    const output = tools.find((spec) => spec.name === tool)?.output;
    if (output === undefined) return [];
    const parts = propertiesOf(schemaOf(output), output);
    if (parts.length === 0) return [{ reference: at([]), group, label: "Result", schema: {} }];
    return parts.map(([name, schema]) => ({
      reference: at([name]),
      group,
      label: titleOf(name, schema),
      schema,
    }));
  };
  const earlier = step === null ? null : earlierThan(outline, step, "starts");
  const own = afterwards ? outline.byId.get(step ?? "")?.step.tool : null;
  return [
    ...results(own ?? null, "This step", (path) => ({ from: "this step", path })),
    ...plan.inputs.map(({ name, type, description }): Offer => {
      const schema = { type: INPUT_TYPES[type], description };
      return {
        reference: { from: "input", name },
        group: "Inputs of the plan",
        label: humanize(name),
        schema,
      };
    }),
    // The nearest step is the likeliest.
    ...outline.rows
      .filter((row) => earlier?.has(row.step.id) ?? true)
      .reverse()
      .flatMap(({ step: { id, tool, title }, number }) =>
        results(tool, `Step ${number}: ${title}`, (path) => ({ from: "step", id, path })),
      ),
  ];
}

export function schemaOfReference(reference: Reference, plan: Plan, { outline, tools, tool }: Names): Schema {
  if (reference.from === "input") {
    const input = plan.inputs.find(({ name }) => name === reference.name);
    return input ? { type: INPUT_TYPES[input.type] } : {};
  }
  const name = reference.from === "step" ? outline.byId.get(reference.id)?.step.tool : tool;
  return schemaAt(tools.find((spec) => spec.name === name)?.output, reference.path);
}
