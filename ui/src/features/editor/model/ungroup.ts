/** Takes a phase apart without losing what it said. */
import type { Plan, Step } from "../../../bindings";
import { readCheck } from "../../plan/expressions";
import { outlineOf } from "../../plan/outline";
import { endsOf } from "./structure";
import { mapSteps, withNeeds } from "./tree";

const OF_THE_WHOLE: [keyof Step, string][] = [
  ["for_each", "is repeated for each item"],
  ["tool", "has an action of its own"],
  ["check", "has a check of its own"],
  ["verify", "has a verification of its own"],
  ["undo", "has an undo action of its own"],
  ["workers", "does several things at a time"],
  ["timeout", "has a time limit of its own"],
];

/** Why the phase cannot be ungrouped, or null if it can. */
export function ungroupRefusal(phase: Step): string | null {
  const [, words] = OF_THE_WHOLE.find(([field]) => phase[field] !== null) ?? [];
  return words === undefined ? null : `This phase ${words}, which its steps cannot take over.`;
}

function both(outer: string | null, inner: string | null) {
  if (outer === null || inner === null) return outer ?? inner;
  const bare = (check: string) => /^\s*\{\{(.*)\}\}\s*$/s.exec(check)?.[1]?.trim() ?? check;
  return [outer, inner].map((check) => (readCheck(check) ? bare(check) : `(${bare(check)})`)).join(" and ");
}

/**
 * Replaces a phase with its steps, which take over its place in the order of work, its condition and its failure rule.
 * An owner ticked the phase off after its steps, and goes on doing so in a step of their own, with its notes.
 */
export function ungroup(plan: Plan, id: string): Plan {
  const phase = outlineOf(plan).byId.get(id)?.step;
  if (!phase?.children.length || ungroupRefusal(phase) !== null) return plan;
  const { openers, closers } = endsOf(phase.children);
  const last = closers.map((step) => step.id);
  const hasOwner = phase.owner !== null;
  const notes = hasOwner
    ? []
    : [phase.description, phase.expect && `Expected: ${phase.expect}`, phase.due && `Due: ${phase.due}`];
  const freed = phase.children.map((step, at): Step => ({
    ...step,
    when: both(phase.when, step.when),
    on_failure: step.on_failure ?? phase.on_failure,
    ...(at === 0 && { description: [...notes, step.description].filter(Boolean).join("\n\n") }),
    ...(openers.includes(step) && {
      needs: [...new Set([...phase.needs, ...step.needs])],
      approval: step.approval || phase.approval,
    }),
  }));
  const signOff: Step = { ...phase, needs: last, approval: false, children: [] };
  return mapSteps(plan, (step) => {
    if (step.id === id) return hasOwner ? [...freed, signOff] : freed;
    return hasOwner ? step : withNeeds(step, (need) => (need === id ? last : [need]));
  });
}
