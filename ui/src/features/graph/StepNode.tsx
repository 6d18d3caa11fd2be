import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import clsx from "clsx";
import { ArrowUpDown, ChevronDown, ChevronRight, Minus, Pencil, Plus, Repeat } from "lucide-react";
import { memo, type MouseEvent, use } from "react";
import type { Problem, Step, StepAssessment } from "../../bindings";
import { Badge, Markdown, RiskBadge, StatusBadge } from "../../kit";
import { setFolded } from "../plan/folds";
import { ApprovalPointBadge, ProblemsBadge, ReversalNote } from "../plan/StepBadges";
import { ActionSentence } from "../plan/StepNotes";
import { PacketProgress } from "../plan/PacketProgress";
import css from "./graph.module.css";
import { GraphContext, type Mark, MARK_TONES } from "./types";

export type StepNodeType = Node<{
  step: Step;
  number: string;
  open: boolean;
  facts?: StepAssessment;
  problems?: Problem[];
  mark?: Mark;
}>;

const MARK_ICONS = { added: Plus, removed: Minus, changed: Pencil, moved: ArrowUpDown };

/** React Flow also passes the position, and a drag must not draw the card again. */
export function StepNode({ data, selected }: NodeProps<StepNodeType>) {
  return <Card {...data} selected={selected} />;
}

const Card = memo(function Card({
  step,
  number,
  open,
  facts,
  problems,
  mark,
  selected,
}: StepNodeType["data"] & { selected: boolean }) {
  const { planId, editing, progress } = use(GraphContext);
  const inRun = progress?.get(step.id);
  const isPhase = step.children.length > 0;
  const isDescribed = step.tool === null && !isPhase && step.owner === null && step.description !== "";
  const only = (action: () => void) => (event: MouseEvent) => {
    event.stopPropagation();
    action();
  };
  return (
    <div
      className={clsx(
        css.node,
        open ? css.frame : isPhase && css.folded,
        selected && css.selected,
        mark && css.marked,
      )}
      data-tone={mark ? MARK_TONES[mark.tone] : undefined}
      data-mark={mark?.tone}
    >
      <div className={css.head}>
        <span className={css.number}>{number}</span>
        <Markdown inline text={step.title} className={clsx(css.title, "truncate")} />
        {open && facts && <RiskBadge risk={facts.risk} short />}
        {isPhase && (
          <button
            type="button"
            className={clsx(css.fold, "nodrag")}
            aria-label={`${open ? "Fold" : "Unfold"} phase ${number}`}
            onClick={only(() => setFolded(planId, [step.id], open))}
            onKeyDown={(event) => ["Enter", " "].includes(event.key) && event.stopPropagation()}
          >
            {open ? <ChevronDown /> : <ChevronRight />}
          </button>
        )}
      </div>
      {!open && (
        <>
          {inRun?.packets ? (
            <div className={css.bar}>
              <PacketProgress counts={inRun.packets} />
            </div>
          ) : (
            <p className={css.action}>
              {isDescribed ? (
                <Markdown inline text={step.description} />
              ) : (
                <ActionSentence step={step} facts={facts} />
              )}
            </p>
          )}
          <div className={css.foot}>
            {facts && <RiskBadge risk={facts.risk} short />}
            {inRun ? <StatusBadge status={inRun.status} /> : facts && <ReversalNote step={facts} />}
          </div>
        </>
      )}
      <div className={css.flags}>
        {mark && (
          <Badge tone={MARK_TONES[mark.tone]} icon={MARK_ICONS[mark.tone]}>
            {mark.label}
          </Badge>
        )}
        <span className={css.spacer} />
        {problems && <ProblemsBadge problems={problems} />}
      </div>
      {step.for_each !== null && (
        <div className={css.repeated}>
          <Badge tone="accent" icon={Repeat}>
            For each item
          </Badge>
        </div>
      )}
      {step.approval && (
        <div className={css.approval}>
          <ApprovalPointBadge />
        </div>
      )}
      <Handle type="target" position={Position.Top} isConnectable={false} className={css.socket} />
      <Handle
        type="source"
        position={Position.Bottom}
        isConnectable={editing !== undefined}
        className={editing ? css.plug : css.socket}
        title={editing && "Click to add a step after this one, or drag to the step that should wait for it"}
        onClick={only(() => editing?.addBranch(step.id))}
      >
        {editing && <Plus />}
      </Handle>
    </div>
  );
});
