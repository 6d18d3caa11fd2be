import {
  Ban,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleHelp,
  CirclePause,
  CircleX,
  Clock,
  LoaderCircle,
  type LucideIcon,
  OctagonAlert,
  RotateCw,
  ShieldAlert,
  ShieldCheck,
  ShieldQuestion,
  SkipForward,
  TriangleAlert,
  Undo2,
  Unplug,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Risk, RunStatus, StepStatus } from "../bindings";
import css from "./Badge.module.css";

export type Tone = "neutral" | "accent" | "good" | "caution" | "serious" | "danger";

/** Colour never stands alone: it comes with a word and an icon. */
export interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

export function Badge({
  tone = "neutral",
  icon: Icon,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}) {
  return (
    <span className={css.badge} data-tone={tone}>
      {Icon && <Icon className={Icon === LoaderCircle ? "spin" : undefined} />}
      {children}
    </span>
  );
}

export const RISKS: Record<Risk, Look> = {
  low: { label: "Low", tone: "good", icon: ShieldCheck },
  not_assessed: { label: "Not assessed", tone: "neutral", icon: ShieldQuestion },
  medium: { label: "Medium", tone: "caution", icon: ShieldAlert },
  high: { label: "High", tone: "serious", icon: TriangleAlert },
  critical: { label: "Critical", tone: "danger", icon: OctagonAlert },
};

/** `short` leaves the word "risk" to screen readers. */
export function RiskBadge({ risk, short }: { risk: Risk; short?: boolean }) {
  const { label, ...look } = RISKS[risk];
  return (
    <Badge {...look}>
      <span>
        {label}
        {risk !== "not_assessed" && <span className={short ? "sr-only" : undefined}> risk</span>}
      </span>
    </Badge>
  );
}

/** The statuses of runs and of their steps. */
export const STATUSES: Record<RunStatus | StepStatus, Look> = {
  pending: { label: "Not started", tone: "neutral", icon: Circle },
  running: { label: "Running", tone: "accent", icon: LoaderCircle },
  waiting: { label: "Waiting", tone: "caution", icon: Clock },
  paused: { label: "Paused", tone: "neutral", icon: CirclePause },
  interrupted: { label: "Interrupted", tone: "serious", icon: Unplug },
  retrying: { label: "Will try again", tone: "caution", icon: RotateCw },
  outcome_unknown: { label: "Outcome unknown", tone: "serious", icon: CircleHelp },
  completed: { label: "Completed", tone: "good", icon: CircleCheck },
  finished_with_failures: { label: "Finished with failures", tone: "danger", icon: CircleAlert },
  skipped: { label: "Skipped", tone: "neutral", icon: SkipForward },
  failed: { label: "Failed", tone: "danger", icon: CircleX },
  rolled_back: { label: "Rolled back", tone: "neutral", icon: Undo2 },
  partly_rolled_back: { label: "Partly rolled back", tone: "serious", icon: Undo2 },
  undoing: { label: "Undoing", tone: "accent", icon: LoaderCircle },
  undone: { label: "Undone", tone: "neutral", icon: Undo2 },
  undo_failed: { label: "Not undone", tone: "danger", icon: CircleX },
  cancelled: { label: "Cancelled", tone: "neutral", icon: Ban },
};

export function StatusBadge({ status }: { status: keyof typeof STATUSES }) {
  const { label, ...look } = STATUSES[status];
  return <Badge {...look}>{label}</Badge>;
}

/** How much of a limit is used, from 0 to 1. The figures stand beside it in words. */
export function Meter({ share }: { share: number }) {
  return (
    <div className={css.meter} data-tone={share < 0.9 ? "accent" : "caution"}>
      <div style={{ width: `${100 * Math.min(1, share)}%` }} />
    </div>
  );
}
