import { ReactFlowProvider } from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { type MouseEvent, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { type Assessment, commands, type Plan, type Problem } from "../../bindings";
import { ErrorNotice, Loading, toastError } from "../../kit";
import { findingsOf } from "../plan/findings";
import { unfoldAround, useFolds } from "../plan/folds";
import { outlineOf, sameShape } from "../plan/outline";
import { useSize } from "./camera";
import { Canvas } from "./Canvas";
import css from "./graph.module.css";
import {
  type EdgeMark,
  GraphContext,
  type GraphEditing,
  type Mark,
  type Positions,
  type Progress,
} from "./types";
import { useLayout } from "./useLayout";

const UNMOVED: Positions = {};

interface PlanGraphProps {
  planId: string;
  /** Any plan: it may have cycles and other problems. */
  plan: Plan;
  assessment?: Assessment;
  problems?: Problem[];
  positions?: Positions;
  /** By step id, in place of the numbers that the steps have in `plan`. */
  numbers?: Partial<Record<string, string>>;
  /** By step id. */
  marks?: Partial<Record<string, Mark>>;
  /** By `from>to`. */
  edgeMarks?: Partial<Record<string, EdgeMark>>;
  /** For the graph of a run. */
  progress?: Progress;
  selected: readonly string[];
  onSelect: (ids: string[]) => void;
  /** Without it, the graph can only be read. */
  editing?: GraphEditing;
}

/** A plan's steps and what each waits for. It fills its parent, which must be a flex box with a height. */
export function PlanGraph({
  planId,
  plan,
  assessment,
  problems,
  positions = UNMOVED,
  numbers,
  marks,
  edgeMarks,
  progress,
  selected,
  onSelect,
  editing,
}: PlanGraphProps) {
  const frame = useRef<HTMLDivElement>(null);
  const size = useSize(frame);
  const outline = outlineOf(plan);
  // Typing gives a new outline of the same shape, and what follows from the shape is not worked out again.
  const [shape, setShape] = useState(outline);
  if (!sameShape(shape, outline)) setShape(outline);
  const { layout, error } = useLayout(shape, useFolds(planId));
  const phases = useMemo(
    () => shape.rows.flatMap(({ step }) => (step.children.length > 0 ? step.id : [])),
    [shape],
  );
  const findings = findingsOf(assessment, problems);
  const chosen = useMemo(() => new Set(selected), [selected]);
  const context = useMemo(() => ({ planId, editing, progress }), [planId, editing, progress]);

  const focus = selected.length === 1 ? selected[0] : undefined;
  const unfold = useEffectEvent((id: string) => unfoldAround(planId, outline, id));
  useEffect(() => {
    if (focus !== undefined) unfold(focus);
  }, [focus]);

  const look = { outline, findings, selected: chosen, numbers, marks, edgeMarks };
  return (
    <div ref={frame} className={css.graph} onClick={openCredit}>
      <ErrorNotice error={error} />
      {layout && size ? (
        <GraphContext value={context}>
          <ReactFlowProvider>
            <Canvas
              layout={layout}
              size={size}
              positions={positions}
              phases={phases}
              look={look}
              selected={selected}
              onSelect={onSelect}
            />
          </ReactFlowProvider>
        </GraphContext>
      ) : (
        !error && <Loading>Laying out the steps…</Loading>
      )}
    </div>
  );
}

/** React Flow's credit is an ordinary link, and the window opens none by itself. */
function openCredit(event: MouseEvent) {
  if (!(event.target instanceof HTMLAnchorElement) || event.defaultPrevented) return;
  event.preventDefault();
  commands.openLink(event.target.href).catch(toastError);
}
