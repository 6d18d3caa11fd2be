/** The graph as plain shapes on a canvas: the minimap, and the view from too far away for cards. */
import { useReactFlow, useViewport } from "@xyflow/react";
import { memo, type PointerEvent, useLayoutEffect, useRef, useSyncExternalStore } from "react";
import { RISKS } from "../../kit";
import { type Size, visibleRect } from "./camera";
import { type Look, markOf } from "./elements";
import css from "./graph.module.css";
import { type Box, overlap, type Rect, type Scene } from "./scene";
import { MARK_TONES } from "./types";

const MINIMAP: Size = { width: 132, height: 96 };
/** In pixels: narrower boxes get no wires, and no number. */
const WIRED_WIDTH = 12;
const NUMBERED_WIDTH = 36;
const TINT = 0.35;
const LARGEST_MAP_SCALE = 0.1;

function onThemeChange(notify: () => void) {
  const observer = new MutationObserver(notify);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return () => observer.disconnect();
}

function colourOf({ id }: Box, { selected, marks, findings }: Look): string {
  if (selected.has(id)) return "accent";
  const mark = markOf(marks, id);
  const tone = marks ? mark && MARK_TONES[mark.tone] : RISKS[findings.steps.get(id)?.risk ?? "low"].tone;
  if (findings.problems.has(id)) return "danger";
  return !tone || tone === "neutral" || (!marks && tone === "good") ? "border-strong" : tone;
}

function paint(canvas: HTMLCanvasElement, scene: Scene, area: Rect, look: Look) {
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const style = getComputedStyle(canvas);
  const token = (name: string) => style.getPropertyValue(`--${name}`);
  const [scaleX, scaleY] = [canvas.width / area.width, canvas.height / area.height];
  const [left, top] = [
    (x: number) => Math.round((x - area.x) * scaleX),
    (y: number) => Math.round((y - area.y) * scaleY),
  ];
  const boxes = scene.boxes.filter((box) => overlap(box, area));
  const stepWidth = ((boxes.find((box) => !box.open)?.width ?? 0) * scaleX) / devicePixelRatio;
  const fill = (colour: string, some: Box[]) => {
    pen.fillStyle = token(colour);
    pen.beginPath();
    for (const { x, y, width, height } of some) {
      pen.rect(
        left(x),
        top(y),
        Math.max(1, Math.round(width * scaleX)),
        Math.max(1, Math.round(height * scaleY)),
      );
    }
    pen.fill();
  };
  pen.clearRect(0, 0, canvas.width, canvas.height);
  fill(
    "bg-hover",
    boxes.filter((box) => box.open),
  );
  pen.strokeStyle = token("border-strong");
  for (const { points } of stepWidth < WIRED_WIDTH
    ? []
    : scene.wires.filter((it) => overlap(it.bounds, area))) {
    pen.beginPath();
    for (const { x, y } of points) pen.lineTo(left(x), top(y));
    pen.stroke();
  }
  const steps = boxes.filter((box) => !box.open).map((box) => ({ box, colour: colourOf(box, look) }));
  // Where steps share a pixel, the ones that matter are painted last.
  for (const colour of ["border-strong", "caution", "good", "serious", "danger", "accent"]) {
    const some = steps.filter((step) => step.colour === colour).map((step) => step.box);
    pen.globalAlpha = ["border-strong", "accent"].includes(colour) ? 1 : TINT;
    fill(colour, some);
    pen.globalAlpha = 1;
    if (stepWidth < NUMBERED_WIDTH) continue;
    pen.fillStyle = token(colour === "accent" ? "on-accent" : "text");
    pen.font = `${10 * devicePixelRatio}px ${token("font")}`;
    pen.textBaseline = "middle";
    for (const { id, x, y, height } of some)
      pen.fillText(look.outline.byId.get(id)?.number ?? "", left(x) + 3, top(y + height / 2));
  }
}

function Painting({ scene, area, size, look }: { scene: Scene; area: Rect; size: Size; look: Look }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useSyncExternalStore(onThemeChange, () => document.documentElement.dataset.theme);
  useLayoutEffect(() => {
    if (canvas.current) paint(canvas.current, scene, area, look);
  });
  return (
    <canvas
      ref={canvas}
      className={css.painting}
      width={size.width * devicePixelRatio}
      height={size.height * devicePixelRatio}
    />
  );
}

export function FarView({ scene, size, look }: { scene: Scene; size: Size; look: Look }) {
  return <Painting scene={scene} size={size} look={look} area={visibleRect(useViewport(), size)} />;
}

/** The part of the graph that the minimap shows. A very long or wide plan is squeezed, so that it stays visible. */
function mapped({ x, y, width, height }: Rect): Rect {
  const scale = Math.min(MINIMAP.width / width, MINIMAP.height / height, LARGEST_MAP_SCALE) * 0.9;
  const across = Math.min(MINIMAP.width / scale, width * 6);
  const down = Math.min(MINIMAP.height / scale, height * 12);
  return { x: x - (across - width) / 2, y: y - (down - height) / 2, width: across, height: down };
}

interface MinimapProps {
  scene: Scene;
  size: Size;
  look: Look;
  onMove: () => void;
}

/** Typing changes the outline, which a map without words need not follow. */
const sameMap = (a: MinimapProps, b: MinimapProps) =>
  a.scene === b.scene &&
  a.size === b.size &&
  a.look.findings === b.look.findings &&
  a.look.selected === b.look.selected;

export const Minimap = memo(function Minimap({ scene, size, look, onMove }: MinimapProps) {
  const flow = useReactFlow();
  const area = mapped(scene.bounds);
  const follow = (event: PointerEvent<HTMLElement>) => {
    if (event.buttons !== 1) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const { left, top } = event.currentTarget.getBoundingClientRect();
    const x = area.x + ((event.clientX - left) / MINIMAP.width) * area.width;
    const y = area.y + ((event.clientY - top) / MINIMAP.height) * area.height;
    onMove();
    void flow.setCenter(x, y, { zoom: flow.getZoom() });
  };
  return (
    <div
      className={css.minimap}
      style={MINIMAP}
      role="img"
      aria-label="Map of the whole plan"
      onPointerDown={follow}
      onPointerMove={follow}
    >
      <Painting scene={scene} area={area} size={MINIMAP} look={look} />
      <Lens area={area} size={size} />
    </div>
  );
}, sameMap);

function Lens({ area, size }: { area: Rect; size: Size }) {
  const seen = visibleRect(useViewport(), size);
  const span = (start: number, length: number, whole: number) => {
    const [from, to] = [Math.max(0, start / whole), Math.min(1, (start + length) / whole)];
    return [`${from * 100}%`, `${Math.max(0, to - from) * 100}%`];
  };
  const [left, width] = span(seen.x - area.x, seen.width, area.width);
  const [top, height] = span(seen.y - area.y, seen.height, area.height);
  return <div className={css.lens} style={{ left, top, width, height }} />;
}
