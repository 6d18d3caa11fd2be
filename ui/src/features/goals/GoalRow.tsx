import { Clock, OctagonPause, Target } from "lucide-react";
import type { GoalStatus, GoalSummary } from "../../bindings";
import { Badge, ListRow, type Look, reveal, STATUSES } from "../../kit";
import { openGoal } from "./queries";

const LOOKS: Record<GoalStatus, Look> = {
  active: { ...STATUSES.running, label: "Active" },
  paused: STATUSES.paused,
  completed: STATUSES.completed,
  blocked: { label: "Blocked", tone: "serious", icon: OctagonPause },
  cancelled: STATUSES.cancelled,
};

export function lookOf({ status, stop, has_begun }: GoalSummary): Look {
  if (status === "paused" && !has_begun) return STATUSES.pending;
  const waitsFor = stop?.reason === "final_review" ? "you" : stop?.waits_for;
  return waitsFor ? { label: `Waits for ${waitsFor}`, tone: "caution", icon: Clock } : LOOKS[status];
}

export function GoalBadge({ goal }: { goal: GoalSummary }) {
  const { label, ...look } = lookOf(goal);
  return <Badge {...look}>{reveal(label)}</Badge>;
}

export function GoalRow({ goal }: { goal: GoalSummary }) {
  const { stages, stop, title } = goal;
  return (
    <ListRow
      icon={Target}
      title={reveal(title)}
      detail={reveal(stop?.why ?? "At work")}
      onOpen={() => openGoal(goal.goal)}
    >
      {stages.length > 0 && (
        <span className="muted small">
          {stages.filter((stage) => stage.reached).length} of {stages.length} checkpoints
        </span>
      )}
      <GoalBadge goal={goal} />
    </ListRow>
  );
}
