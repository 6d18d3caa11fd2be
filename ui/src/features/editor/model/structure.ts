/** Adding, removing, copying, moving and grouping steps, with the order of work kept sensible. */
import type { Plan, Step } from "../../../bindings";
import { earlierThan, outlineOf, phasesOf, withDescendants } from "../../plan/outline";
import { connect } from "./links";
import { renameUses } from "./rename";
import {
  type Place,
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

/** Puts a step in line: it waits for the step before the place, and the step after it waits for it. */
export function insertInLine(plan: Plan, place: Place, step: Step): Plan {
  const { after } = place;
  const next = stepAt(plan, place);
  const needs = after === null ? [] : [after];
  const added = put(plan, place, [{ ...step, needs }]);
  if (!next) return added;
  if (after === null) return connect(added, step.id, next.id);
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

/** Copies steps beside their originals. Returns the ids of the outermost copies too. */
export function duplicate(plan: Plan, ids: readonly string[], newId: () => string): [Plan, string[]] {
  const originals = outermost(plan, ids);
  const copyIds = new Map(originals.flatMap(withDescendants).map((step) => [step.id, newId()]));
  const idOfCopy = (id: string) => copyIds.get(id) ?? id;
  const copy = (step: Step): Step => ({
    ...renameUses(step, "steps", copyIds),
    id: idOfCopy(step.id),
    needs: step.needs.map(idOfCopy),
    children: step.children.map(copy),
  });
  const byPhase = new Map<string | null, Step[]>();
  for (const step of originals) {
    const phase = phaseOf(plan, step.id);
    byPhase.set(phase, [...(byPhase.get(phase) ?? []), step]);
  }
  let next = plan;
  for (const [phase, steps] of byPhase) {
    const copies = steps.map((step) => ({ ...copy(step), title: `${step.title} (copy)` }));
    next = put(next, { phase, after: steps.at(-1)?.id ?? null }, copies);
  }
  return [next, originals.map((step) => idOfCopy(step.id))];
}

function isInOrder(plan: Plan, id: string): boolean {
  const { rows, byId } = outlineOf(plan);
  const row = byId.get(id);
  if (!row) return true;
  const needsComeFirst = row.step.needs.every((need) => (byId.get(need)?.index ?? 0) < row.index);
  return needsComeFirst && !rows.slice(0, row.index).some(({ step }) => step.needs.includes(id));
}

/**
 * Moves a step in the list. Past steps that it has nothing to do with, only the numbers change.
 * Past a step that it waits for, or that waits for it, the order of work changes with the list.
 */
export function moveStep(plan: Plan, id: string, place: Place): Plan {
  const before = outlineOf(plan);
  const step = before.byId.get(id)?.step;
  if (!step || stepAt(plan, place) === step) return plan;
  if (withDescendants(step).some((inner) => inner.id === place.after || inner.id === place.phase))
    return plan;
  const lifted = changeStep(plan, id, () => []);
  const renumbered = put(lifted, place, [step]);
  if (place.phase === phaseOf(plan, id) && isInOrder(renumbered, id)) return renumbered;

  const bridged = mapSteps(lifted, (it) => withNeeds(it, (need) => (need === id ? step.needs : [need])));
  let moved = insertInLine(bridged, place, step);
  const followers = before.rows.filter((row) => row.step.needs.includes(id));
  const oldLinks = [
    ...step.needs.map((need) => [need, id] as const),
    ...followers.map((row) => [id, row.step.id] as const),
  ];
  for (const [from, to] of oldLinks) {
    const outline = outlineOf(moved);
    const stillForward = (outline.byId.get(from)?.index ?? 0) < (outline.byId.get(to)?.index ?? 0);
    if (stillForward && !earlierThan(outline, to, "starts").has(from)) moved = connect(moved, from, to);
  }
  return hasCircle(moved, step) && !hasCircle(plan, step) ? plan : moved;
}

function hasCircle(plan: Plan, moved: Step): boolean {
  const outline = outlineOf(plan);
  return withDescendants(moved).some(({ id }) => earlierThan(outline, id, "finishes").has(id));
}

/** Wraps steps in a new phase, with the siblings that stand between them. */
export function group(plan: Plan, ids: readonly string[], phase: Step): Plan {
  const [first] = outermost(plan, ids);
  if (!first) return plan;
  const chosen = new Set(ids);
  const siblings = stepsIn(plan, phaseOf(plan, first.id));
  const children = siblings.slice(
    siblings.indexOf(first),
    siblings.findLastIndex((it) => chosen.has(it.id)) + 1,
  );
  const held = new Set(children.map((step) => step.id));
  const { openers, closers } = endsOf(children);
  // The phase takes over the links at its ends where that leaves the order of work the same.
  const needs = openers[0]?.needs.filter((need) => openers.every((step) => step.needs.includes(need))) ?? [];
  const inner = children.map((step) => withNeeds(step, (need) => (needs.includes(need) ? [] : [need])));
  const [last, other] = closers;
  const inside = new Set(children.flatMap(withDescendants).map((step) => step.id));
  const outer = (need: string) => [need === last?.id && !other ? phase.id : need];
  return mapSteps(plan, (step) => {
    if (step.id === first.id) return { ...phase, needs, children: inner };
    return held.has(step.id) ? [] : inside.has(step.id) ? step : withNeeds(step, outer);
  });
}

/** Of some steps, those that wait for none of the others, and those that none of the others waits for. */
export function endsOf(steps: Step[]) {
  const ids = new Set(steps.map((step) => step.id));
  const awaited = new Set(steps.flatMap((step) => step.needs));
  return {
    openers: steps.filter((step) => !step.needs.some((need) => ids.has(need))),
    closers: steps.filter((step) => !awaited.has(step.id)),
  };
}
