/** Keeps chips and checks pointing at the right thing when an input is renamed or steps are copied. */
import type { Plan, Step, Verify } from "../../../bindings";
import { renameIn } from "../../plan/expressions";
import { mapSteps } from "./tree";

const CODE = /\{\{.*?\}\}|\{%.*?%\}/gs;

function inValue(value: unknown, rename: (expression: string) => string): unknown {
  if (typeof value === "string") return value.replace(CODE, rename);
  if (Array.isArray(value)) return value.map((item) => inValue(item, rename));
  return typeof value === "object" && value !== null ? inFields(value, rename) : value;
}

function inFields(fields: object, rename: (expression: string) => string): Step["with"] {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, inValue(value, rename)]));
}

function inVerify(verify: Verify, rename: (expression: string) => string): Verify {
  if (verify.by === "expression") return { ...verify, check: rename(verify.check) };
  if (verify.by === "model") return { ...verify, question: verify.question.replace(CODE, rename) };
  return { ...verify, with: inFields(verify.with, rename), check: verify.check && rename(verify.check) };
}

export function renameUses(step: Step, root: "steps" | "inputs", names: Map<string, string>): Step {
  const rename = (expression: string) => renameIn(expression, root, names);
  return {
    ...step,
    with: inFields(step.with, rename),
    check: step.check && rename(step.check),
    when: step.when && rename(step.when),
    for_each: step.for_each && rename(step.for_each),
    item_key: step.item_key && rename(step.item_key),
    verify: step.verify && inVerify(step.verify, rename),
    undo: step.undo && { ...step.undo, with: inFields(step.undo.with, rename) },
  };
}

export function renameInput(plan: Plan, old: string, name: string): Plan {
  const names = new Map([[old, name]]);
  return {
    ...mapSteps(plan, (step) => renameUses(step, "inputs", names)),
    inputs: plan.inputs.map((input) => (input.name === old ? { ...input, name } : input)),
    checks: plan.checks.map((check) => ({ ...check, check: renameIn(check.check, "inputs", names) })),
  };
}
