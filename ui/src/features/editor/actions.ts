/** What can be done to steps. The menus, the palette, the shortcuts and the graph all use these. */
import {
  ArrowDown,
  ArrowUp,
  Copy,
  GitBranchPlus,
  Group,
  IndentDecrease,
  IndentIncrease,
  ListPlus,
  type LucideIcon,
  Trash2,
  Ungroup,
} from "lucide-react";
import type { Plan, Step, StepPlace } from "../../bindings";
import { type GraphEditing } from "../graph";
import { outlineOf, withDescendants } from "../plan/outline";
import { changeAndFocus, PANEL_TITLE, stepControl } from "./focus";
import { addBranch, disconnect, insertInLine, insertOnEdge, removeSteps } from "./model/structure";
import { blankStep, newId, outermost, placeAfter, placeAtEnd, placeBefore, stepAt } from "./model/tree";
import type { Session } from "./session";

export interface StepAction {
  id: string;
  title: string;
  icon: LucideIcon;
  shortcut?: string;
  disabled?: boolean;
  run: () => void;
}

/** Makes the change that adds a step, selects it, and puts the cursor on its title. */
function showNew(session: Session, id: string, apply: () => void) {
  const change = () => {
    apply();
    session.select([id]);
  };
  const inDocument = document.querySelector("[data-sheet]") !== null;
  changeAndFocus(change, () => (inDocument ? stepControl(id, "title") : PANEL_TITLE), { selectText: true });
}

function add(session: Session, insert: (plan: Plan, step: Step) => Plan) {
  const step = blankStep(newId());
  session.inOrder(() => showNew(session, step.id, () => session.edit((plan) => insert(plan, step))));
}

function group(session: Session, ids: readonly string[]) {
  const phase = newId();
  void session.restructure(() => ({ kind: "group", ids: [...ids], phase, title: "New phase" }), {
    show: (apply) => showNew(session, phase, apply),
  });
}

/** After that step, or at the end. */
export function addStep(session: Session, after?: string) {
  add(session, (plan, step) =>
    insertInLine(plan, after === undefined ? placeAtEnd(plan, null) : placeAfter(plan, after), step),
  );
}

export function insertBetween(session: Session, from: string, to: string) {
  add(session, (plan, step) => insertOnEdge(plan, from, to, step));
}

function branchFrom(session: Session, from: string) {
  add(session, (plan, step) => addBranch(plan, from, step));
}

function move(session: Session, id: string, to: keyof ReturnType<typeof destinations>) {
  const active = document.activeElement;
  const part = active?.matches('[data-step] [data-part="title"]') ? "title" : "number";
  void session.restructure(
    (plan) => {
      const place: StepPlace | undefined = destinations(plan, id)[to];
      return place && { kind: "move", id, place };
    },
    { show: (apply) => changeAndFocus(apply, () => stepControl(id, part)) },
  );
}

function remove(session: Session, ids: readonly string[]) {
  const { rows } = outlineOf(session.work.plan);
  const at = rows.findIndex((row) => ids.includes(row.step.id));
  const change = () => {
    session.edit((plan) => removeSteps(plan, ids));
    const left = outlineOf(session.work.plan).rows;
    session.select([left[at] ?? left.at(-1)].flatMap((row) => row?.step.id ?? []));
  };
  changeAndFocus(change, () =>
    session.selected[0] === undefined ? "[data-add-step]" : stepControl(session.selected[0], "number"),
  );
}

function copy(session: Session, ids: readonly string[]) {
  let made: string[] = [];
  const select = (apply: () => void) => () => {
    apply();
    session.select(made);
  };
  void session.restructure(
    (plan) => {
      const originals = outermost(plan, ids);
      const copies = new Map(originals.flatMap(withDescendants).map(({ id }) => [id, newId()]));
      made = originals.flatMap(({ id }) => copies.get(id) ?? []);
      return { kind: "duplicate", copies: Object.fromEntries(copies) };
    },
    { show: (apply) => changeAndFocus(select(apply), () => stepControl(made[0] ?? "", "number")) },
  );
}

/** Where a step can go with one key. */
function destinations(plan: Plan, id: string) {
  const row = outlineOf(plan).byId.get(id);
  const above = outlineOf(plan).byId.get(placeBefore(plan, id).after ?? "")?.step;
  const below = stepAt(plan, placeAfter(plan, id));
  return {
    up: above && placeBefore(plan, above.id),
    down: below && placeAfter(plan, below.id),
    // A step that has an action of its own cannot hold others.
    into: above?.tool === null ? placeAtEnd(plan, above.id) : undefined,
    out: row?.parent ? placeAfter(plan, row.parent.step.id) : undefined,
  };
}

export function stepActions(session: Session, ids: readonly string[]): StepAction[] {
  const { plan } = session.work;
  const [step, second] = outermost(plan, ids);
  if (!step) return [];
  const several: StepAction[] = [
    {
      id: "step.duplicate",
      title: "Duplicate",
      icon: Copy,
      shortcut: "mod+d",
      run: () => copy(session, ids),
    },
    {
      id: "step.group",
      title: "Group into a phase",
      icon: Group,
      shortcut: "mod+g",
      run: () => group(session, ids),
    },
    {
      id: "step.delete",
      title: "Delete",
      icon: Trash2,
      shortcut: "delete",
      run: () => session.inOrder(() => remove(session, ids)),
    },
  ];
  if (second) return several;
  const { id } = step;
  const places = destinations(plan, id);
  const moving = (
    to: keyof typeof places,
    title: string,
    icon: LucideIcon,
    shortcut: string,
  ): StepAction => ({
    id: `step.${to}`,
    title,
    icon,
    shortcut,
    disabled: !places[to],
    run: () => move(session, id, to),
  });
  return [
    { id: "step.below", title: "Add a step below", icon: ListPlus, run: () => addStep(session, id) },
    {
      id: "step.branch",
      title: "Add a branch from here",
      icon: GitBranchPlus,
      shortcut: "mod+b",
      run: () => branchFrom(session, id),
    },
    moving("up", "Move up", ArrowUp, "alt+arrowup"),
    moving("down", "Move down", ArrowDown, "alt+arrowdown"),
    moving("into", "Move into the phase above", IndentIncrease, "mod+]"),
    moving("out", "Move out of its phase", IndentDecrease, "mod+["),
    ...(step.children.length > 0
      ? [
          {
            id: "step.ungroup",
            title: "Ungroup this phase",
            icon: Ungroup,
            run: () => void session.restructure(() => ({ kind: "ungroup", id })),
          },
        ]
      : []),
    ...several,
  ];
}

export function graphEditing(session: Session): GraphEditing {
  return {
    refusals: (from) => session.refusals({ end: "from", step: from }),
    relink({ remove, add }) {
      if (add) void session.restructure(() => ({ kind: "link", add, remove: remove ?? null }));
      else if (remove) session.edit((plan) => disconnect(plan, remove.from, remove.to));
    },
    insertOn: ({ from, to }) => insertBetween(session, from, to),
    addBranch: (from) => branchFrom(session, from),
    place: (positions) => session.replace({ positions }),
  };
}
