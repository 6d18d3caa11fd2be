/** Changes to a plan's tree of steps that share whatever they leave alone, so that undo is cheap. */
import { replaceEqualDeep } from "@tanstack/react-query";
import type { Plan, Step, StepPlace } from "../../../bindings";
import { outlineOf } from "../../plan/outline";

export function mapSteps(plan: Plan, change: (step: Step) => Step | Step[]): Plan {
  const visit = (steps: Step[]): Step[] => {
    if (steps.length === 0) return steps;
    const next = steps.flatMap((step) => {
      const children = visit(step.children);
      return change(children === step.children ? step : { ...step, children });
    });
    return next.length === steps.length && next.every((step, at) => step === steps[at]) ? steps : next;
  };
  const steps = visit(plan.steps);
  return steps === plan.steps ? plan : { ...plan, steps };
}

export function changeStep(plan: Plan, id: string, change: (step: Step) => Step | Step[]): Plan {
  return mapSteps(plan, (step) => (step.id === id ? change(step) : step));
}

/** `next`, made of the parts of `plan` that it leaves alone. */
export function sharing(plan: Plan, next: Plan): Plan {
  const { byId } = outlineOf(plan);
  const visit = (steps: Step[], old: Step[] = []): Step[] => {
    const shared = steps.map((step) => {
      const before = byId.get(step.id)?.step;
      const children = visit(step.children, before?.children);
      const own = replaceEqualDeep(before, { ...step, children: before?.children ?? children });
      return own.children === children ? own : { ...own, children };
    });
    return shared.length === old.length && shared.every((step, at) => step === old[at]) ? old : shared;
  };
  const [rest, steps] = [
    replaceEqualDeep(plan, { ...next, steps: plan.steps }),
    visit(next.steps, plan.steps),
  ];
  return steps === plan.steps ? rest : { ...rest, steps };
}

export function stepsIn(plan: Plan, phase: string | null): Step[] {
  return phase === null ? plan.steps : (outlineOf(plan).byId.get(phase)?.step.children ?? []);
}

export function phaseOf(plan: Plan, id: string): string | null {
  return outlineOf(plan).byId.get(id)?.parent?.step.id ?? null;
}

export function placeAfter(plan: Plan, id: string): StepPlace {
  return { phase: phaseOf(plan, id), after: id };
}

export function placeBefore(plan: Plan, id: string): StepPlace {
  const phase = phaseOf(plan, id);
  const siblings = stepsIn(plan, phase);
  return { phase, after: siblings[siblings.findIndex((step) => step.id === id) - 1]?.id ?? null };
}

export function placeAtEnd(plan: Plan, phase: string | null): StepPlace {
  return { phase, after: stepsIn(plan, phase).at(-1)?.id ?? null };
}

/** The step that stands at a place now, and would follow a step put there. */
export function stepAt(plan: Plan, { phase, after }: StepPlace): Step | undefined {
  const siblings = stepsIn(plan, phase);
  return siblings[siblings.findIndex((step) => step.id === after) + 1];
}

export function put(plan: Plan, { phase, after }: StepPlace, steps: Step[]): Plan {
  if (after !== null) return changeStep(plan, after, (step) => [step, ...steps]);
  if (phase === null) return { ...plan, steps: [...steps, ...plan.steps] };
  return changeStep(plan, phase, (step) => ({ ...step, children: [...steps, ...step.children] }));
}

/** Replaces each of a step's needs with any number of others. */
export function withNeeds(step: Step, replace: (need: string) => string[]): Step {
  const needs = [...new Set(step.needs.flatMap(replace))];
  const same = needs.length === step.needs.length && needs.every((need, at) => need === step.needs[at]);
  return same ? step : { ...step, needs };
}

/** The chosen steps in reading order, without those inside a chosen phase. */
export function outermost(plan: Plan, ids: readonly string[]): Step[] {
  const chosen = new Set(ids);
  const visit = (step: Step): Step[] => (chosen.has(step.id) ? [step] : step.children.flatMap(visit));
  return plan.steps.flatMap(visit);
}

export function newId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(4));
  return `step_${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}

export function blankStep(id: string): Step {
  return {
    id,
    title: "New step",
    description: "",
    needs: [],
    tool: null,
    with: {},
    expect: null,
    check: null,
    undo: null,
    on_failure: null,
    owner: null,
    due: null,
    timeout: null,
    approval: false,
    when: null,
    for_each: null,
    item_key: null,
    workers: null,
    parallel_effects: false,
    verify: null,
    ticked: null,
    children: [],
  };
}
