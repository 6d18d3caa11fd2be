import { Ban, CircleX, Clock, Hand, LoaderCircle, PenLine, Unplug } from "lucide-react";
import type { TaskPhase, TaskState, TaskSummary } from "../../bindings";
import { Badge, type Look, STATUSES } from "../../kit";

export const PHASES: Record<TaskPhase, string> = {
  clarification: "Questions",
  discovery: "Search",
  selection: "Choice",
  preview: "Plan",
  schedule: "Schedule",
  work: "Result",
};

const STATES: Record<TaskState, Look> = {
  working: { label: "Working", tone: "accent", icon: LoaderCircle },
  asking: { label: "Waits for you", tone: "caution", icon: Hand },
  held: { label: "Waits for a person", tone: "neutral", icon: Clock },
  cancelling: { label: "Cancelling", tone: "neutral", icon: Ban },
  completed: STATUSES.completed,
  failed: STATUSES.failed,
  rejected: { label: "Rejected", tone: "danger", icon: CircleX },
  cancelled: STATUSES.cancelled,
};

function lookOf({ state, trouble, waits_as_plan, is_served }: TaskSummary): Look {
  if (trouble)
    return { label: trouble.needs_person ? "Stuck" : "Out of reach", tone: "serious", icon: Unplug };
  if (waits_as_plan) return { label: "Waits for approval", tone: "caution", icon: PenLine };
  if (is_served && state === "asking") return { ...STATES.held, label: "Waits for the sender" };
  return STATES[state];
}

export function TaskBadge({ task }: { task: TaskSummary }) {
  const { label, ...look } = lookOf(task);
  return <Badge {...look}>{label}</Badge>;
}

export function hasEnded({ state }: TaskSummary) {
  return ["completed", "failed", "rejected", "cancelled"].includes(state);
}
