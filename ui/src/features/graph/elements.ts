/** Gives React Flow only what is near the view, so that its work does not grow with the plan. */
import { Position } from "@xyflow/react";
import { useMemo, useState } from "react";
import { shallow } from "zustand/shallow";
import type { Findings } from "../plan/findings";
import type { Outline } from "../plan/outline";
import { type Box, boundsOf, curve, linkId, overlap, type Rect, type Scene, type Wire } from "./scene";
import type { StepNodeType } from "./StepNode";
import type { EdgeMark, Mark } from "./types";
import type { WireType } from "./Wires";

/** More than this cannot be told apart on one screen. */
const MOST_WIRES = 400;

export interface Look {
  outline: Outline;
  findings: Findings;
  selected: ReadonlySet<string>;
  numbers?: Partial<Record<string, string>>;
  marks?: Partial<Record<string, Mark>>;
  edgeMarks?: Partial<Record<string, EdgeMark>>;
}

export function markOf<T>(marks: Partial<Record<string, T>> | undefined, id: string): T | undefined {
  return marks && Object.hasOwn(marks, id) ? marks[id] : undefined;
}

function wiresNear(scene: Scene, area: Rect): Wire[] {
  const near = scene.wires.filter((wire) => overlap(wire.bounds, area));
  const endsInView = ({ from, to }: Wire) => Number(overlap(from, area)) + Number(overlap(to, area));
  return near.length > MOST_WIRES
    ? near.sort((a, b) => endsInView(b) - endsInView(a)).slice(0, MOST_WIRES)
    : near;
}

function nodeOf(box: Box, { outline, findings, selected, marks, numbers }: Look): StepNodeType[] {
  const { id, x, y, width, height, open } = box;
  const row = outline.byId.get(id);
  if (!row) return [];
  const { step, depth } = row;
  const number = markOf(numbers, id) ?? row.number;
  const [facts, problems, mark] = [findings.steps.get(id), findings.problems.get(id), markOf(marks, id)];
  const node: StepNodeType = {
    id,
    type: "step",
    position: { x, y },
    width,
    height,
    measured: { width, height },
    handles: [
      { type: "target", position: Position.Top, x: width / 2, y: 0, width: 0, height: 0 },
      { type: "source", position: Position.Bottom, x: width / 2, y: height, width: 0, height: 0 },
    ],
    // Frames lie under the wires, and steps over them.
    zIndex: open ? depth - 100 : 1,
    className: open ? "open-phase" : undefined,
    selected: selected.has(id),
    ariaLabel: `Step ${number}: ${facts?.title ?? step.title}${mark ? ` (${mark.label})` : ""}`,
    data: { step, number, open, facts, problems, mark },
  };
  return [node];
}

function edgeOf({ from, to, points }: Wire, look: Look, chosen: string | null): WireType {
  const id = linkId({ from: from.id, to: to.id });
  const [first, last] = [look.outline.byId.get(from.id), look.outline.byId.get(to.id)];
  // A wire of a folded phase may stand for several links inside it, so it is not edited.
  const isOwn = last?.step.needs.includes(from.id) ?? false;
  const { x, y, width, height } = boundsOf(points.slice(-2));
  return {
    id,
    type: "wire",
    source: from.id,
    target: to.id,
    selected: id === chosen,
    selectable: isOwn,
    reconnectable: isOwn && "target",
    ariaLabel: `Step ${last?.number ?? ""} waits for step ${first?.number ?? ""}`,
    data: {
      path: curve(points),
      middleX: x + width / 2,
      middleY: y + height / 2,
      mark: markOf(look.edgeMarks, id),
    },
  };
}

const sameNode = (a: StepNodeType, b: StepNodeType) =>
  a.selected === b.selected &&
  shallow(a.position, b.position) &&
  shallow(a.measured, b.measured) &&
  shallow(a.data, b.data);

const sameEdge = (a: WireType, b: WireType) =>
  shallow({ ...a, data: 0 }, { ...b, data: 0 }) && shallow(a.data, b.data);

/** Hands back the last objects where nothing changed, which is how React Flow knows to leave them alone. */
function keeper<T extends { id: string }>(same: (a: T, b: T) => boolean) {
  let last: T[] = [];
  return (fresh: T[]) => {
    const known = new Map(last.map((item) => [item.id, item]));
    const next = fresh.map((item) => {
      const old = known.get(item.id);
      return old && same(old, item) ? old : item;
    });
    if (next.length !== last.length || next.some((item, index) => item !== last[index])) last = next;
    return last;
  };
}

export function useElements(scene: Scene, area: Rect | null, look: Look, chosenWire: string | null) {
  const [keep] = useState(() => ({ nodes: keeper(sameNode), edges: keeper(sameEdge) }));
  const wires = useMemo(() => (area ? wiresNear(scene, area) : []), [scene, area]);
  const ends = new Set(wires.flatMap(({ from, to }) => [from, to]));
  const boxes = area
    ? scene.boxes.filter((box) => overlap(box, area) || ends.has(box) || look.selected.has(box.id))
    : [];
  const exists = ({ from, to }: Wire) => look.outline.byId.has(from.id) && look.outline.byId.has(to.id);
  return {
    nodes: keep.nodes(boxes.flatMap((box) => nodeOf(box, look))),
    edges: keep.edges(wires.filter(exists).map((wire) => edgeOf(wire, look, chosenWire))),
  };
}
