import { Bot, CalendarCheck, CircleCheck, CirclePause, PenLine, Trash2 } from "lucide-react";
import type { ScheduleState } from "../../bindings";
import { Badge, type Look } from "../../kit";

const STATES: Record<ScheduleState, Look> = {
  proposed: { label: "Proposed", tone: "accent", icon: Bot },
  active: { label: "Active", tone: "good", icon: CalendarCheck },
  needs_signature: { label: "Paused until signed", tone: "caution", icon: PenLine },
  paused: { label: "Paused", tone: "neutral", icon: CirclePause },
  finished: { label: "Finished", tone: "neutral", icon: CircleCheck },
  removed: { label: "Removed", tone: "neutral", icon: Trash2 },
};

export function StateBadge({ state }: { state: ScheduleState }) {
  const { label, ...look } = STATES[state];
  return <Badge {...look}>{label}</Badge>;
}
