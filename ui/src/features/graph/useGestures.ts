import { type ReactFlowProps, useReactFlow } from "@xyflow/react";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import { type Box, boxAt, keptPosition, type Scene } from "./scene";
import type { StepNodeType } from "./StepNode";
import type { GraphEditing, Link, Positions } from "./types";
import type { WireType } from "./Wires";

interface Surroundings {
  scene: Scene;
  positions: Positions;
  selected: readonly string[];
  isFar: boolean;
  editing?: GraphEditing;
  onSelect: (ids: string[]) => void;
  onDrag: (positions: Positions | null) => void;
  onMove: () => void;
}

type Handlers = Partial<ReactFlowProps<StepNodeType, WireType>>;

/** Turns what React Flow reports into selections and edits. The handlers never change, so it redraws nothing. */
export function useGestures(surroundings: Surroundings) {
  const flow = useReactFlow();
  const now = useRef(surroundings);
  useLayoutEffect(() => {
    now.current = surroundings;
  });
  const [chosenWire, setChosenWire] = useState<Link | null>(null);
  const [detached, setDetached] = useState<Link | null>(null);

  const handlers = useMemo((): Handlers => {
    let picked: Link | undefined;
    const under = (event: { clientX: number; clientY: number }) =>
      boxAt(now.current.scene, flow.screenToFlowPosition({ x: event.clientX, y: event.clientY }));
    return {
      onNodesChange(changes) {
        const { scene, positions, editing, onSelect, onDrag, onMove } = now.current;
        const selections = changes.getByType("select");
        if (selections.length > 0) {
          const selected = new Set(now.current.selected);
          for (const change of selections) selected[change.selected ? "add" : "delete"](change.id);
          now.current = { ...now.current, selected: [...selected] };
          setChosenWire(null);
          onSelect([...selected]);
        }
        const moves = changes.getByType("position");
        if (moves.length === 0) return;
        const ids = new Set(moves.map((move) => move.id));
        const isCarried = ({ phase }: Box): boolean =>
          phase !== null && (ids.has(phase.id) || isCarried(phase));
        const moved = moves.flatMap(({ id, position }) => {
          const box = scene.byId.get(id);
          return box && position && !isCarried(box) ? [[id, keptPosition(box, position)] as const] : [];
        });
        const dragging = moves.some((move) => move.dragging);
        onMove();
        onDrag(dragging ? Object.fromEntries(moved) : null);
        if (!dragging) editing?.place({ ...positions, ...Object.fromEntries(moved) });
      },
      onEdgeClick(_, edge) {
        if (edge.selectable) setChosenWire({ from: edge.source, to: edge.target });
      },
      onPaneClick(event) {
        const box = now.current.isFar ? under(event) : undefined;
        setChosenWire(null);
        now.current.onSelect(box ? [box.id] : []);
      },
      onMoveStart(event) {
        if (event) now.current.onMove();
      },
      // The whole card is the target, so the drop is worked out here and not from React Flow's handles.
      isValidConnection: () => false,
      onReconnect: () => undefined,
      onReconnectStart(_, edge) {
        picked = { from: edge.source, to: edge.target };
        setDetached(picked);
      },
      onConnectEnd(event, { fromNode }) {
        const [remove, { editing }] = [picked, now.current];
        picked = undefined;
        setDetached(null);
        const pointer = "changedTouches" in event ? event.changedTouches[0] : event;
        const target = pointer && under(pointer);
        if (!editing || !fromNode || target?.id === fromNode.id || (target && target.id === remove?.to))
          return;
        editing.relink({ remove, add: target && { from: fromNode.id, to: target.id } });
      },
    };
  }, [flow]);
  return { handlers, chosenWire, detached };
}
