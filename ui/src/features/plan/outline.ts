import type { Step } from "../../bindings";

export interface Row {
  step: Step;
  /** As a reader sees it: "2", or "2.1" in a phase. */
  number: string;
  parent: Row | null;
  depth: number;
  /** Its place in reading order. */
  index: number;
}

/** A plan's steps as a flat list in reading order. */
export interface Outline {
  rows: Row[];
  byId: Map<string, Row>;
}

const known = new WeakMap<Step[], Outline>();

export function outlineOf({ steps }: { steps: Step[] }): Outline {
  const cached = known.get(steps);
  if (cached) return cached;
  const outline: Outline = { rows: [], byId: new Map() };
  const add = (siblings: Step[], parent: Row | null) => {
    siblings.forEach((step, place) => {
      const number = parent ? `${parent.number}.${String(place + 1)}` : String(place + 1);
      const row = { step, number, parent, depth: parent ? parent.depth + 1 : 0, index: outline.rows.length };
      outline.rows.push(row);
      if (!outline.byId.has(step.id)) outline.byId.set(step.id, row);
      add(step.children, row);
    });
  };
  add(steps, null);
  known.set(steps, outline);
  return outline;
}

/** Whether the steps and their links are the same, whatever the steps say and do. */
export function sameShape(a: Outline, b: Outline): boolean {
  const matches = ({ step, depth }: Row, at: number) => {
    const other = b.rows[at];
    return other?.step.id === step.id && other.depth === depth && other.step.needs === step.needs;
  };
  return a.rows.length === b.rows.length && a.rows.every(matches);
}

/** The phases that hold a step, from the inside out. */
export function phasesOf(row: Row): Row[] {
  const phases = [];
  for (let phase = row.parent; phase; phase = phase.parent) phases.push(phase);
  return phases;
}

/** The step that repeats this one for each item: itself, or a phase around it. */
export function fanOf(row: Row | null | undefined): Row | undefined {
  return row ? [row, ...phasesOf(row)].find(({ step }) => step.for_each !== null) : undefined;
}

export function withDescendants(step: Step): Step[] {
  return [step, ...step.children.flatMap(withDescendants)];
}
