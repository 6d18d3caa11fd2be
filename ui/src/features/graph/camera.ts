import { useReactFlow, type Viewport } from "@xyflow/react";
import { type RefObject, useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import type { Layout } from "../../bindings";
import { type Box, PHASE_HEADER, type Rect, type Scene } from "./scene";

export interface Size {
  width: number;
  height: number;
}

const MARGIN = 28;
/** Room for the search box above the drawing, and for the zoom buttons below it. */
const BARS = 52;
const READABLE_ZOOM = 0.6;
const READING_ZOOM = 0.85;

export function useSize(element: RefObject<HTMLElement | null>): Size | null {
  const [size, setSize] = useState<Size | null>(null);
  useLayoutEffect(() => {
    const target = element.current;
    if (!target) return;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = target;
      setSize((last) => (last?.width === width && last.height === height ? last : { width, height }));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(target);
    measure();
    return () => observer.disconnect();
  }, [element]);
  return size;
}

export function visibleRect({ x, y, zoom }: Viewport, { width, height }: Size): Rect {
  return { x: -x / zoom, y: -y / zoom, width: width / zoom, height: height / zoom };
}

function centredOn(rect: Rect, size: Size, zoom: number): Viewport {
  const x = size.width / 2 - (rect.x + rect.width / 2) * zoom;
  return { x: Math.round(x), y: Math.round(size.height / 2 - (rect.y + rect.height / 2) * zoom), zoom };
}

export function fitted(bounds: Rect, size: Size): Viewport {
  const zoom = Math.min(
    1,
    (size.width - 2 * MARGIN) / bounds.width,
    (size.height - 2 * BARS) / bounds.height,
  );
  return centredOn(bounds, size, Math.max(zoom, 0.0001));
}

function head(box: Box): Rect {
  return box.open ? { ...box, height: PHASE_HEADER } : box;
}

/** The whole plan if it can be read that way, and otherwise the selected step or the first. */
export function firstView(scene: Scene, size: Size, focus: Box | undefined): Viewport {
  const whole = fitted(scene.bounds, size);
  const first = scene.boxes.find((box) => !box.open);
  if (whole.zoom >= READABLE_ZOOM || !first) return whole;
  if (focus) return centredOn(head(focus), size, READING_ZOOM);
  const fitsAcross = scene.bounds.width * READING_ZOOM < size.width;
  const { x } = centredOn(fitsAcross ? scene.bounds : first, size, READING_ZOOM);
  return { x, y: Math.round(BARS + 8 - scene.bounds.y * READING_ZOOM), zoom: READING_ZOOM };
}

/** The least move that shows a step. */
function showing(box: Box, view: Viewport, size: Size): Viewport {
  const rect = head(box);
  if (view.zoom < READABLE_ZOOM / 2) return centredOn(rect, size, READING_ZOOM);
  const shift = (start: number, length: number, room: number, margin: number) =>
    Math.max(margin - start, Math.min(0, room - margin - start - length));
  const dx = shift(rect.x * view.zoom + view.x, rect.width * view.zoom, size.width, MARGIN / 2);
  const dy = shift(rect.y * view.zoom + view.y, rect.height * view.zoom, size.height, BARS);
  const isFar = Math.abs(dx) > size.width / 2 || Math.abs(dy) > size.height / 2;
  return isFar && !box.open ? centredOn(rect, size, view.zoom) : { ...view, x: view.x + dx, y: view.y + dy };
}

/**
 * Keeps the selected step in view, and a small plan whole until the person takes over.
 * Returns what to call when they do.
 */
export function useCamera(layout: Layout, scene: Scene, size: Size, focus: string | undefined): () => void {
  const flow = useReactFlow();
  const takenOver = useRef(false);
  const latest = useRef(scene);
  useLayoutEffect(() => {
    latest.current = scene;
  });
  useEffect(() => {
    if (!flow.viewportInitialized) return;
    const { byId, bounds } = latest.current;
    const [whole, box] = [fitted(bounds, size), focus === undefined ? undefined : byId.get(focus)];
    if (!takenOver.current && whole.zoom >= READABLE_ZOOM) void flow.setViewport(whole);
    else if (box) void flow.setViewport(showing(box, flow.getViewport(), size));
  }, [flow, layout, size, focus]);
  return useCallback(() => {
    takenOver.current = true;
  }, []);
}
