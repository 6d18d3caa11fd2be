/** The backend's layout, with the steps that people moved where they put them. */
import type { Layout, Placed, Point } from "../../bindings";
import type { Link, Positions } from "./types";

export const PHASE_HEADER = 60;
const PHASE_PADDING = 24;
const GAP = 32;

export interface Rect extends Point {
  width: number;
  height: number;
}

export interface Box extends Placed {
  phase: Box | null;
  /** Where the layout put it. */
  laidOut: Placed;
}

export interface Wire {
  from: Box;
  to: Box;
  /** From end to end. */
  points: Point[];
  bounds: Rect;
}

export interface Scene {
  boxes: Box[];
  byId: Map<string, Box>;
  wires: Wire[];
  bounds: Rect;
}

export function linkId({ from, to }: Link): string {
  return `${from}>${to}`;
}

export function overlap(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

export function holds(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && x <= rect.x + rect.width && y >= rect.y && y <= rect.y + rect.height;
}

export function boundsOf(items: (Point & Partial<Rect>)[]): Rect {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width = 0, height = 0 } of items) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  }
  return items.length
    ? { x: left, y: top, width: right - left, height: bottom - top }
    : { x: 0, y: 0, width: 1, height: 1 };
}

/** A box's place as it is kept: from the corner of its phase, which it cannot leave. */
export function keptPosition({ phase }: Box, { x, y }: Point): Point {
  const [left, top] = [Math.round(x - (phase?.x ?? 0)), Math.round(y - (phase?.y ?? 0))];
  return phase ? { x: Math.max(left, PHASE_PADDING), y: Math.max(top, PHASE_HEADER) } : { x: left, y: top };
}

/** Steps that were laid out give way to moved ones, so that no new step is hidden under one. */
function giveWay(siblings: Box[], moved: Map<string, Point>) {
  const taken = siblings.filter((box) => moved.has(box.id));
  if (taken.length === 0) return;
  for (const box of siblings.filter((it) => !moved.has(it.id)).sort((a, b) => a.x - b.x)) {
    const start = box.x;
    for (let other; (other = taken.find((it) => overlap(it, box)));) box.x = other.x + other.width + GAP;
    if (box.x !== start) taken.push(box);
  }
}

/** `dragged` holds the steps under the pointer, which push nothing aside until they are dropped. */
export function buildScene(layout: Layout, positions: Positions, dragged: Positions = {}): Scene {
  const [moved, held] = [new Map(Object.entries(positions)), new Map(Object.entries(dragged))];
  const boxes: Box[] = [];
  const contents = new Map<Box | null, Box[]>([[null, []]]);
  // Until the last loop, each box is measured from the corner of its phase.
  for (const laidOut of layout.boxes) {
    let phase = boxes.at(-1) ?? null;
    while (phase && !(phase.open && holds(phase.laidOut, laidOut))) phase = phase.phase;
    const own = { x: laidOut.x - (phase?.laidOut.x ?? 0), y: laidOut.y - (phase?.laidOut.y ?? 0) };
    const box = { ...laidOut, ...(moved.get(laidOut.id) ?? own), phase, laidOut };
    boxes.push(box);
    contents.get(phase)?.push(box);
    if (box.open) contents.set(box, []);
  }
  for (const [phase, siblings] of [...contents].reverse()) {
    giveWay(siblings, moved);
    for (const box of siblings) Object.assign(box, held.get(box.id));
    if (!phase) continue;
    const { x, y, width, height } = boundsOf(siblings);
    phase.width = Math.max(phase.width, x + width + PHASE_PADDING);
    phase.height = Math.max(phase.height, y + height + PHASE_PADDING);
  }
  for (const box of boxes) {
    box.x += box.phase?.x ?? 0;
    box.y += box.phase?.y ?? 0;
  }
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const wires = layout.routes.flatMap((route) => {
    const [from, to] = [byId.get(route.from), byId.get(route.to)];
    return from && to ? [wire(from, to, route.via)] : [];
  });
  return { boxes, byId, wires, bounds: boundsOf(boxes) };
}

/** The layout's way around other steps holds only while both ends have moved alike. */
function wire(from: Box, to: Box, via: Point[]): Wire {
  const [dx, dy] = [from.x - from.laidOut.x, from.y - from.laidOut.y];
  const alike = to.x - to.laidOut.x === dx && to.y - to.laidOut.y === dy;
  const points = [
    { x: from.x + from.width / 2, y: from.y + from.height },
    ...(alike ? via.map(({ x, y }) => ({ x: x + dx, y: y + dy })) : []),
    { x: to.x + to.width / 2, y: to.y },
  ];
  return { from, to, points, bounds: boundsOf(points) };
}

/** The step under a point. Of an open phase, only the title counts. */
export function boxAt({ boxes }: Scene, point: Point): Box | undefined {
  const reach = 12;
  return boxes.findLast(({ x, y, width, height, open }) =>
    holds({ x, y: y - reach, width, height: (open ? PHASE_HEADER : height) + reach }, point),
  );
}

/** An SVG path that leaves and enters every point heading down. */
export function curve(points: Point[]): string {
  const leg = (to: Point, index: number) => {
    const from = points[index - 1];
    if (!from) return `M${to.x},${to.y}`;
    const bend = to.y > from.y ? (to.y - from.y) * 0.6 : 80;
    return `C${from.x},${from.y + bend} ${to.x},${to.y - bend} ${to.x},${to.y}`;
  };
  return points.map(leg).join("");
}
