import fc from "fast-check";
import { expect, test } from "vitest";
import type { Plan, Step } from "../../../bindings";
import { earlierThan, outlineOf } from "../../plan/outline";
import { begin, type History, record, redo, undo } from "./history";
import { connect, disconnect, refusal } from "./links";
import { renameInput } from "./rename";
import { addBranch, duplicate, group, insertInLine, insertOnEdge, moveStep, removeSteps } from "./structure";
import { blankStep, changeStep, placeAfter, placeAtEnd, placeBefore } from "./tree";
import { ungroup, ungroupRefusal } from "./ungroup";
import { editPlan, type Work } from "./work";

const SEEDED = { seed: 3, numRuns: 400 };

/** Written "a b<a c<a,b": each step's id and what it waits for. */
function planOf(shape: string): Plan {
  const steps = shape.split(" ").map((word): Step => {
    const [id = "", needs] = word.split("<");
    return { ...blankStep(id, id), needs: needs?.split(",") ?? [] };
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
  branch: (plan, a, _, id) => addBranch(plan, a, blankStep(id())),
  insert: (plan, a, _, id) =>
    insertOnEdge(plan, outlineOf(plan).byId.get(a)?.step.needs[0] ?? "", a, blankStep(id())),
  remove: (plan, a, b) => removeSteps(plan, [a, b]),
  duplicate: (plan, a, b, id) => duplicate(plan, [a, b], id)[0],
  connect: (plan, a, b) => connect(plan, a, b),
  disconnect: (plan, a) => disconnect(plan, outlineOf(plan).byId.get(a)?.step.needs[0] ?? "", a),
  moveAfter: (plan, a, b) => moveStep(plan, a, placeAfter(plan, b)),
  moveBefore: (plan, a, b) => moveStep(plan, a, placeBefore(plan, b)),
  moveInto: (plan, a, b) => moveStep(plan, a, placeAtEnd(plan, b)),
  group: (plan, a, b, id) => group(plan, [a, b], blankStep(id())),
  ungroup: (plan, a) => ungroup(plan, a),
  type: (plan, a, b) =>
    changeStep(plan, a, (step) => ({ ...step, title: step.title + b, with: { path: "{{ inputs.month }}" } })),
  rename: (plan, a) => renameInput(plan, plan.inputs[0]?.name ?? "", a),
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

test("no edit makes a circle, repeats an id, or leaves a step waiting for one that is gone", () => {
  fc.assert(
    fc.property(moves, (list) => {
      for (const { present } of play(list)) {
        const outline = outlineOf(present.plan);
        const isSound = ({ id, needs }: Step) =>
          needs.every((need) => outline.byId.has(need)) && !earlierThan(outline, id, "finishes").has(id);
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

test("moving a step changes the order of work only where the list contradicts it", () => {
  const moved = (shape: string, id: string, after: string) =>
    shapeOf(moveStep(planOf(shape), id, { phase: null, after }));
  expect(moved("a b<a c<a d<b,c", "b", "c")).toBe("a c<a b<a d<b,c");
  expect(moved("a b<a c<b d<c", "b", "c")).toBe("a c<a b<c d<b");
  expect(moved("a b<a c<b d<c", "d", "a")).toBe("a d<a b<d c<b");
});

test("deleting steps joins what came before them to what came after", () => {
  expect(shapeOf(removeSteps(planOf("a x b<a,x c<b d<c"), ["b", "c"]))).toBe("a x d<a,x");
});

test("a link that would close a circle is refused, through phases too", () => {
  const plan = connect(group(planOf("a b c"), ["a"], blankStep("p")), "p", "b");
  expect(refusal(plan, "b", "a")).toBe("That would make a circle: step 2 already waits for step 1.1.");
  expect(refusal(plan, "a", "p")).toBe("A phase and its own steps cannot wait for each other.");
  expect(refusal(plan, "c", "p")).toBeNull();
});

test("copied steps use each other's results, not the originals'", () => {
  const plan = changeStep(planOf("a b<a"), "b", (step) => ({
    ...step,
    with: { text: "steps.a {{ steps.a.output.text }}" },
  }));
  const ids = ["x", "y"];
  const [copied] = duplicate(plan, ["a", "b"], () => ids.shift() ?? "");
  expect([shapeOf(copied), copied.steps[3]?.with]).toEqual([
    "a b<a x y<x",
    { text: "steps.a {{ steps.x.output.text }}" },
  ]);
});

test("a phase takes over the links at its ends, and gives them back", () => {
  const plan = planOf("a b<a c<a d<b,c e<d");
  const grouped = group(plan, ["b", "d"], blankStep("p"));
  expect(shapeOf(grouped)).toBe("a p<a b c d<b,c e<p");
  expect(ungroup(grouped, "p")).toEqual(plan);
});

test("ungrouping keeps a phase's condition, failure rule, notes and owner", () => {
  const on_failure = { retries: 2, backoff: null, repeatable: false, then: "skip" } as const;
  const phase = { ...blankStep("p"), when: "inputs.a or inputs.b", description: "Ask first.", on_failure };
  const plan = changeStep(planOf("a b<a c<b"), "b", (step) => ({ ...step, when: "inputs.n > 1" }));
  const [a, b] = ungroup(group(plan, ["a", "b"], phase), "p").steps;
  expect(a).toMatchObject({ when: phase.when, description: "Ask first.", on_failure });
  expect(b).toMatchObject({ when: "(inputs.a or inputs.b) and inputs.n > 1", description: "", on_failure });

  const owned = ungroup(group(plan, ["a", "b"], { ...phase, owner: "Ana" }), "p");
  expect(shapeOf(owned)).toBe("a b<a p<b c<p");
  expect(owned.steps[2]).toMatchObject({ owner: "Ana", when: phase.when, description: "Ask first." });

  const repeated = { ...phase, for_each: "inputs.list" };
  const whole = group(plan, ["a", "b"], repeated);
  expect(ungroupRefusal(repeated)).toMatch("repeated for each item");
  expect(ungroup(whole, "p")).toBe(whole);
});
