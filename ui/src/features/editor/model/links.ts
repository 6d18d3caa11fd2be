/** Which step waits for which. */
import type { Plan } from "../../../bindings";
import { earlierThan, outlineOf, phasesOf, withDescendants } from "../../plan/outline";
import { changeStep, withNeeds } from "./tree";

/** Why `to` cannot be made to wait for `from`, or null if it can. */
export function refusal(plan: Plan, from: string, to: string): string | null {
  const outline = outlineOf(plan);
  const [source, target] = [outline.byId.get(from), outline.byId.get(to)];
  if (!source || !target) return "That step is no longer in the plan.";
  if (source === target) return "A step cannot wait for itself.";
  if (phasesOf(source).includes(target) || phasesOf(target).includes(source)) {
    return "A phase and its own steps cannot wait for each other.";
  }
  const waiting = new Set(withDescendants(target.step).map((step) => step.id));
  const awaited = earlierThan(outline, from, "finishes");
  return [...waiting].some((id) => awaited.has(id))
    ? `That would make a circle: step ${source.number} already waits for step ${target.number}.`
    : null;
}

/** Makes `to` wait for `from`, unless that is refused. */
export function connect(plan: Plan, from: string, to: string): Plan {
  if (refusal(plan, from, to) !== null) return plan;
  return changeStep(plan, to, (step) =>
    step.needs.includes(from) ? step : { ...step, needs: [...step.needs, from] },
  );
}

export function disconnect(plan: Plan, from: string, to: string): Plan {
  return changeStep(plan, to, (step) => withNeeds(step, (need) => (need === from ? [] : [need])));
}
