/**
 * Adding and removing steps, which is done here so that the next key finds the step there, or gone.
 * Any edit that could make a circle, or that rewrites templates, is the backend's: see `Session.restructure`.
 */
import type { Plan, Step, StepPlace } from "../../../bindings";
import { outlineOf, phasesOf, withDescendants } from "../../plan/outline";
import {
  changeStep,
  mapSteps,
  outermost,
  phaseOf,
  placeAfter,
  placeBefore,
  put,
  stepAt,
  stepsIn,
  withNeeds,
} from "./tree";

/** Puts a new step in line: it waits for the step before the place, and the step after it waits for it. */
export function insertInLine(plan: Plan, place: StepPlace, step: Step): Plan {
  const { after } = place;
  const next = stepAt(plan, place);
  const needs = after === null ? [] : [after];
  const added = put(plan, place, [{ ...step, needs }]);
  if (!next) return added;
  if (after === null) return changeStep(added, next.id, (it) => ({ ...it, needs: [...it.needs, step.id] }));
  return changeStep(added, next.id, (it) => withNeeds(it, (need) => [need === after ? step.id : need]));
}

/** Adds a step that waits for `from` and runs beside whatever else does. */
export function addBranch(plan: Plan, from: string, step: Step): Plan {
  const beside = stepsIn(plan, phaseOf(plan, from)).findLast(
    (it) => it.id === from || it.needs.includes(from),
  );
  return beside ? put(plan, placeAfter(plan, beside.id), [{ ...step, needs: [from] }]) : plan;
}

export function insertOnEdge(plan: Plan, from: string, to: string, step: Step): Plan {
  if (!outlineOf(plan).byId.get(to)?.step.needs.includes(from)) return plan;
  const added = put(plan, placeBefore(plan, to), [{ ...step, needs: [from] }]);
  return changeStep(added, to, (it) => withNeeds(it, (need) => [need === from ? step.id : need]));
}

/** Removes steps. Whatever waited for one now waits for what that one waited for. */
export function removeSteps(plan: Plan, ids: readonly string[]): Plan {
  const { byId } = outlineOf(plan);
  const gone = new Set(
    outermost(plan, ids)
      .flatMap(withDescendants)
      .map((step) => step.id),
  );
  const heirs = (id: string) => {
    const reached = new Set([id]);
    for (const next of reached) {
      const row = gone.has(next) ? byId.get(next) : undefined;
      const lost = row ? [row, ...phasesOf(row).filter((phase) => gone.has(phase.step.id))] : [];
      for (const { step } of lost) for (const need of step.needs) reached.add(need);
    }
    return [...reached].filter((next) => !gone.has(next));
  };
  return mapSteps(plan, (step) => (gone.has(step.id) ? [] : withNeeds(step, heirs)));
}

export function disconnect(plan: Plan, from: string, to: string): Plan {
  return changeStep(plan, to, (step) => withNeeds(step, (need) => (need === from ? [] : [need])));
}
