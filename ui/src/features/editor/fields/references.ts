/** The values that a field can use: the plan's inputs, and the results of steps that come earlier. */
import { createContext, use } from "react";
import { commands, type Plan, type Problem, type Reference, type ToolSpec } from "../../../bindings";
import { humanize } from "../../../kit";
import { fanOf, outlineOf } from "../../plan/outline";
import { useTools } from "../../plan/queries";
import { propertiesOf, type Schema, schemaAt, schemaOf, titleOf } from "../../plan/schema";
import { FAN_OUTPUT, type Names, namesOf, outputOf } from "../../plan/words";
import { usePlan } from "../session";

export interface Scope {
  /** The step that the fields belong to. Without one, every step's result can be used. */
  step: string | null;
  /** A check and an undo come after the step, and can use its own result. */
  afterwards: boolean;
  /** The list of a repeated step comes before its items. */
  withoutItem?: boolean;
  /** A verification's rule can use what its tool gave. */
  evidence?: boolean;
  problems: Problem[];
}

export const ScopeContext = createContext<Scope>({ step: null, afterwards: false, problems: [] });

export function useNames(): Names {
  const outline = usePlan(outlineOf);
  const [tools, step] = [useTools(), outline.byId.get(use(ScopeContext).step ?? "")?.step];
  return step ? namesOf(step, outline, tools) : { outline, tools };
}

export interface Offer {
  reference: Reference;
  group: string;
  label: string;
  schema: Schema;
}

const INPUT_TYPES = { text: "string", date: "string", number: "number", boolean: "boolean" };

export async function offersIn(
  { step, afterwards, withoutItem, evidence }: Scope,
  plan: Plan,
  tools: ToolSpec[],
): Promise<Offer[]> {
  const outline = outlineOf(plan);
  const given = (tool: string | null | undefined) => tools.find((spec) => spec.name === tool)?.output;
  const results = (output: unknown, group: string, at: (path: string[]) => Reference): Offer[] => {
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
  const usable = new Set(await commands.usableResults(plan, step));
  const own = outline.byId.get(step ?? "");
  const [fan, verify] = [fanOf(own), own?.step.verify];
  const item: Offer = {
    reference: { from: "item", path: [] },
    group: "Each item",
    label: "The item",
    schema: {},
  };
  return [
    ...results(evidence && verify?.by === "tool" ? given(verify.tool) : undefined, "The look-up", (path) => ({
      from: "evidence",
      path,
    })),
    ...results(afterwards ? given(own?.step.tool) : undefined, "This step", (path) => ({
      from: "this_step",
      path,
    })),
    ...(fan && !withoutItem ? [item] : []),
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
      .filter((row) => usable.has(row.step.id))
      .reverse()
      .flatMap(({ step: { id, tool, title, for_each }, number }) =>
        results(for_each === null ? given(tool) : FAN_OUTPUT, `Step ${number}: ${title}`, (path) => ({
          from: "step",
          id,
          path,
        })),
      ),
  ];
}

export function schemaOfReference(reference: Reference, plan: Plan, names: Names): Schema {
  if (reference.from === "input") {
    const input = plan.inputs.find(({ name }) => name === reference.name);
    return input ? { type: INPUT_TYPES[input.type] } : {};
  }
  return schemaAt(outputOf(reference, names), reference.path);
}
