import { ReactFlow, useViewportStore } from "@xyflow/react";
import { type KeyboardEvent, use, useMemo, useState } from "react";
import type { Layout } from "../../bindings";
import { cached } from "../../kit";
import { firstView, fitted, type Size, useCamera, visibleRect } from "./camera";
import { type Look, useElements } from "./elements";
import { FarView, Minimap } from "./Overview";
import { buildScene, linkId, overlap, type Rect, type Scene } from "./scene";
import { StepNode } from "./StepNode";
import { Find, ZoomTools } from "./Tools";
import { GraphContext, type Positions } from "./types";
import { useGestures } from "./useGestures";
import { DraggedWire, DropHint, WireEdge } from "./Wires";

/** In a lower frame, it would cover the steps. */
const ROOM_FOR_MINIMAP = 320;

const NODE_TYPES = { step: StepNode };
const EDGE_TYPES = { wire: WireEdge };
const ADDING_KEYS = ["Shift", "Control", "Meta"];
/** With more steps than this near the view, none could be read, and they are painted as plain shapes. */
const MOST_CARDS = 160;
const GRID = 256;

const sceneOf = cached<Layout, Positions, Scene>(buildScene);

interface CanvasProps {
  layout: Layout;
  size: Size;
  positions: Positions;
  phases: string[];
  look: Look;
  selected: readonly string[];
  onSelect: (ids: string[]) => void;
}

/** The view, widened to a grid, so that panning renders again only now and then. */
function useNearby(size: Size): Rect {
  const cells = useViewportStore(({ transform: [x, y, zoom] }) => {
    const seen = visibleRect({ x, y, zoom }, size);
    return [seen.x, seen.y, seen.x + seen.width, seen.y + seen.height]
      .map((edge) => Math.floor(edge / GRID))
      .join();
  });
  return useMemo(() => {
    const [left = 0, top = 0, right = 0, bottom = 0] = cells.split(",").map((cell) => Number(cell) * GRID);
    return { x: left, y: top, width: right - left + GRID, height: bottom - top + GRID };
  }, [cells]);
}

export function Canvas({ layout, size, positions, phases, look, selected, onSelect }: CanvasProps) {
  const { editing } = use(GraphContext);
  const [dragged, onDrag] = useState<Positions | null>(null);
  const settled = sceneOf(layout, positions);
  const scene = useMemo(
    () => (dragged ? buildScene(layout, positions, dragged) : settled),
    [layout, positions, dragged, settled],
  );
  const focus = selected.length === 1 ? selected[0] : undefined;
  const [start] = useState(() => firstView(scene, size, scene.byId.get(focus ?? "")));
  const onMove = useCamera(layout, settled, size, focus);

  const area = useNearby(size);
  const isFar = useMemo(
    () => settled.boxes.filter((box) => overlap(box, area)).length > MOST_CARDS,
    [settled, area],
  );
  const { handlers, chosenWire, detached } = useGestures({
    scene,
    positions,
    selected,
    isFar,
    editing,
    onSelect,
    onDrag,
    onMove,
  });
  const { nodes, edges } = useElements(
    scene,
    isFar ? null : area,
    look,
    editing && chosenWire ? linkId(chosenWire) : null,
  );

  const removeWire = (event: KeyboardEvent) => {
    if (!chosenWire || !["Delete", "Backspace"].includes(event.key)) return;
    event.stopPropagation();
    editing?.relink({ remove: chosenWire });
  };
  return (
    <>
      <Find look={look} onFound={(id) => onSelect([id])} />
      {isFar && <FarView scene={settled} size={size} look={look} />}
      <ReactFlow
        {...handlers}
        aria-label="Steps and what they wait for"
        tabIndex={-1}
        onKeyDown={removeWire}
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        connectionLineComponent={DraggedWire}
        defaultViewport={start}
        minZoom={Math.min(0.25, fitted(settled.bounds, size).zoom)}
        maxZoom={1.5}
        nodesDraggable={editing !== undefined}
        nodesConnectable={editing !== undefined}
        onReconnect={editing && handlers.onReconnect}
        multiSelectionKeyCode={editing ? ADDING_KEYS : null}
        selectionKeyCode={editing ? "Shift" : null}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        edgesFocusable={false}
        connectOnClick={false}
        connectionRadius={0}
        reconnectRadius={12}
        selectNodesOnDrag={false}
        zoomOnDoubleClick={false}
        zIndexMode="manual"
        attributionPosition="top-right"
        onlyRenderVisibleElements
        panOnScroll
      />
      <DropHint scene={settled} detached={detached} />
      <ZoomTools
        bounds={settled.bounds}
        size={size}
        phases={phases}
        hasMovedSteps={Object.keys(positions).length > 0}
        onMove={onMove}
      />
      {size.height > ROOM_FOR_MINIMAP && <Minimap scene={settled} size={size} look={look} onMove={onMove} />}
    </>
  );
}
