import { useQuery } from "@tanstack/react-query";
import { Workflow, X } from "lucide-react";
import { useMemo } from "react";
import type { PlanView } from "../../bindings";
import { EmptyState, IconButton } from "../../kit";
import { CommentMark, useCommentsOpen } from "../comments";
import { PlanGraph } from "../graph";
import { findingsOf } from "../plan/findings";
import { outlineOf } from "../plan/outline";
import css from "../plan/page.module.css";
import { positionsQuery } from "../plan/queries";
import { ReadStep } from "../plan/ReadStep";

interface GraphViewProps {
  view: PlanView;
  selected: string | undefined;
  onSelect: (id: string | undefined) => void;
}

export function GraphView({ view, selected, onSelect }: GraphViewProps) {
  const { plan, content, assessment, problems } = view;
  const positions = useQuery(positionsQuery(plan));
  const findings = findingsOf(assessment, problems);
  const commentsOpen = useCommentsOpen();
  const outline = outlineOf(content);
  const row = outline.byId.get(selected ?? "");
  const chosen = useMemo(() => (selected === undefined ? [] : [selected]), [selected]);
  if (content.steps.length === 0) {
    return (
      <EmptyState icon={Workflow} title="No steps to draw">
        Choose Edit to add the first step.
      </EmptyState>
    );
  }
  if (positions.isPending) return null;
  return (
    <>
      <PlanGraph
        planId={plan}
        plan={content}
        assessment={assessment}
        problems={problems}
        positions={positions.data}
        selected={chosen}
        onSelect={(ids) => onSelect(ids.at(-1))}
      />
      {row && !commentsOpen && (
        <aside className={css.details} aria-label="Selected step">
          <ReadStep key={row.step.id} row={row} outline={outline} findings={findings}>
            <CommentMark
              version={view.version.number}
              place={{ kind: "step", id: row.step.id }}
              name={`step ${row.number}`}
            />
            <IconButton small icon={X} label="Close the step" onClick={() => onSelect(undefined)} />
          </ReadStep>
        </aside>
      )}
    </>
  );
}
