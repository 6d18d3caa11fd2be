import fc from "fast-check";
import { expect, test } from "vitest";
import type { Plan, Step } from "../../../bindings";
import { type Outline, outlineOf, phasesOf } from "../../plan/outline";
import { begin, type History, record, redo, undo } from "./history";
import { addBranch, disconnect, insertInLine, insertOnEdge, removeSteps } from "./structure";
import { blankStep, changeStep, placeAfter, placeAtEnd, placeBefore, sharing } from "./tree";
import { editPlan, type Work } from "./work";

const SEEDED = { seed: 3, numRuns: 400 };

/** Written "a b<a c<a,b": each step's id and what it waits for. */
function planOf(shape: string): Plan {
  const steps = shape.split(" ").map((word): Step => {
    const [id = "", needs] = word.split("<");
    return { ...blankStep(id), title: id, needs: needs?.split(",") ?? [] };
  });
  const budget = { max_steps: null, max_cost: null, max_wall_time: null };
  const inputs = [{ name: "month", type: "text", default: null, description: "" } as const];
  return {
    title: "",
    budget,
    inputs,
    on_failure: null,
    risk: null,
    front_matter: "",
    intro: "",
    sections: [],
    steps,
    checks: [],
  };
}

function shapeOf(plan: Plan): string {
  return outlineOf(plan)
    .rows.map(({ step: { id, needs } }) => (needs.length ? `${id}<${needs.join(",")}` : id))
    .join(" ");
}

/** An edit, given two of the plan's steps and a source of new ids. */
type Edit = (plan: Plan, a: string, b: string, newId: () => string) => Plan;

const EDITS: Record<string, Edit> = {
  add: (plan, a, _, id) => insertInLine(plan, placeAfter(plan, a), blankStep(id())),
  addBefore: (plan, a, _, id) => insertInLine(plan, placeBefore(plan, a), blankStep(id())),
  addInside: (plan, a, _, id) => insertInLine(plan, placeAtEnd(plan, a), blankStep(id())),
  branch: (plan, a, _, id) => addBranch(plan, a, blankStep(id())),
  insert: (plan, a, _, id) =>
    insertOnEdge(plan, outlineOf(plan).byId.get(a)?.step.needs[0] ?? "", a, blankStep(id())),
  remove: (plan, a, b) => removeSteps(plan, [a, b]),
  disconnect: (plan, a) => disconnect(plan, outlineOf(plan).byId.get(a)?.step.needs[0] ?? "", a),
  type: (plan, a, b) =>
    changeStep(plan, a, (step) => ({ ...step, title: step.title + b, with: { path: "{{ inputs.month }}" } })),
  // What the backend's edits come back as.
  restructure: (plan) =>
    sharing(plan, { ...structuredClone(plan), steps: structuredClone(plan.steps).reverse() }),
};

const moves = fc.array(
  fc.record({
    name: fc.constantFrom(...Object.keys(EDITS), "drag", "source", "undo", "redo"),
    a: fc.nat(),
    b: fc.nat(),
    pause: fc.nat(2000),
  }),
  { maxLength: 40, size: "max" },
);

/** Plays the moves on a branching plan, and gives the history after each. */
function play(
  list: typeof moves extends fc.Arbitrary<infer T> ? T : never,
): [History<Work>, ...History<Work>[]] {
  let history = begin<Work>({ plan: planOf("a b<a c<a d<b,c e<d"), base: 1, positions: {}, source: null });
  let [made, at] = [0, 0];
  const seen: [History<Work>, ...History<Work>[]] = [history];
  for (const { name, a, b, pause } of list) {
    const { present } = history;
    const { rows } = outlineOf(present.plan);
    const [first = "", second = ""] = [a, b].map((index) => rows[index % rows.length]?.step.id);
    const typing = { field: `${name} ${first}`, at: (at += pause) };
    const edit = EDITS[name];
    if (edit)
      history = editPlan(
        history,
        (plan) => edit(plan, first, second, () => `n${made++}`),
        name === "type" ? typing : null,
      );
    if (name === "drag")
      history = record(history, { ...present, positions: { ...present.positions, [first]: { x: a, y: b } } });
    if (name === "source")
      history = record(history, { ...present, source: { text: second, unread: true } }, typing);
    if (name === "undo") history = undo(history);
    if (name === "redo") history = redo(history);
    seen.push(history);
  }
  return seen;
}

test("undo after any edits restores the draft, and redo brings them all back", () => {
  const pristine = structuredClone(play([])[0].present);
  fc.assert(
    fc.property(moves, (list) => {
      const all = play(list);
      let history = all.at(-1) ?? all[0];
      const [edited, depth] = [structuredClone(history.present), history.past.length];
      for (let turn = 0; turn < depth; turn++) history = undo(history);
      expect(history.present).toEqual(pristine);
      for (let turn = 0; turn < depth; turn++) history = redo(history);
      expect(history.present).toEqual(edited);
    }),
    SEEDED,
  );
});

function waitsForItself({ byId }: Outline, id: string): boolean {
  const awaited = (id: string) => {
    const row = byId.get(id);
    if (!row) return [];
    return [
      ...[row, ...phasesOf(row)].flatMap(({ step }) => step.needs),
      ...row.step.children.map((it) => it.id),
    ];
  };
  const all = new Set(awaited(id));
  for (const next of all) for (const further of awaited(next)) all.add(further);
  return all.has(id);
}

test("no edit makes a circle, repeats an id, or leaves a step waiting for one that is gone", () => {
  fc.assert(
    fc.property(moves, (list) => {
      for (const { present } of play(list)) {
        const outline = outlineOf(present.plan);
        const isSound = ({ id, needs }: Step) =>
          needs.every((need) => outline.byId.has(need)) && !waitsForItself(outline, id);
        expect(outline.byId.size).toBe(outline.rows.length);
        expect(outline.rows.filter(({ step }) => !isSound(step)).map(({ step }) => step.id)).toEqual([]);
      }
    }),
    SEEDED,
  );
});

test("typing without a pause is one edit, and a long history still reaches the start", () => {
  const typed = [0, 400, 800, 5000].reduce(
    (history, at) => record(history, at + 1, { field: "title", at }),
    begin(0),
  );
  expect([typed.past, undo(typed).present]).toEqual([[0, 801], 801]);
  let long = begin(0);
  for (let edit = 1; edit <= 1500; edit++) long = record(long, edit);
  expect([long.past.length, long.past[0]]).toEqual([1000, 0]);
});

test("deleting steps joins what came before them to what came after", () => {
  expect(shapeOf(removeSteps(planOf("a x b<a,x c<b d<c"), ["b", "c"]))).toBe("a x d<a,x");
});

test("a plan from the backend shares all that it leaves alone", () => {
  const plan = planOf("a b<a c<b");
  expect(sharing(plan, structuredClone(plan))).toBe(plan);
  const [a, b, c] = structuredClone(plan.steps) as [Step, Step, Step];
  const next = { ...structuredClone(plan), steps: [{ ...c, children: [b] }, a] };
  const shared = sharing(plan, next);
  expect(shared).toEqual(next);
  expect(shared.steps[1]).toBe(plan.steps[0]);
  expect(shared.steps[0]?.children[0]).toBe(plan.steps[1]);
  expect(shared.steps[0]?.needs).toBe(plan.steps[2]?.needs);
  expect(shared.inputs).toBe(plan.inputs);
});
