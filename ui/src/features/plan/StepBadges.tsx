import { Ban, CircleAlert, Eye, PenLine, TriangleAlert, Undo2, UserRound } from "lucide-react";
import type { Problem, Reversal, StepAssessment } from "../../bindings";
import { Badge, count, type Look, reveal, RiskBadge } from "../../kit";
import type { Finding } from "./findings";
import css from "./steps.module.css";

const REVERSALS: Record<Reversal, Look> = {
  not_needed: { label: "Changes nothing", tone: "neutral", icon: Eye },
  built_in: { label: "Can be undone", tone: "neutral", icon: Undo2 },
  planned: { label: "Can be undone", tone: "neutral", icon: Undo2 },
  by_hand: { label: "Undo by hand", tone: "neutral", icon: UserRound },
  impossible: { label: "Cannot be undone", tone: "serious", icon: Ban },
};

export function ReversalNote({ step }: { step: StepAssessment }) {
  if (step.kind === "phase") return null;
  const { label, tone, icon: Icon } = REVERSALS[step.reversal];
  return (
    <span className={css.note} data-tone={tone}>
      <Icon />
      {label}
    </span>
  );
}

export function ApprovalPointBadge() {
  return (
    <Badge tone="accent" icon={PenLine}>
      Approval point
    </Badge>
  );
}

export function ProblemsBadge({ problems }: { problems: Problem[] }) {
  const errors = problems.filter((problem) => problem.severity === "error").length;
  return errors > 0 ? (
    <Badge tone="danger" icon={CircleAlert}>
      {count(errors, "problem")}
    </Badge>
  ) : (
    <Badge tone="caution" icon={TriangleAlert}>
      {count(problems.length, "warning")}
    </Badge>
  );
}

export function StepBadges({ step }: { step: StepAssessment }) {
  return (
    <>
      <RiskBadge risk={step.risk} />
      {step.approval_point && <ApprovalPointBadge />}
      <ReversalNote step={step} />
    </>
  );
}

export function FixButton({ fix }: Pick<Finding, "fix">) {
  return (
    fix && (
      <button type="button" className={css.fix} onClick={fix.apply}>
        {reveal(fix.label)}
      </button>
    )
  );
}

export function ProblemList({ problems }: { problems: Finding[] | undefined }) {
  if (!problems?.length) return null;
  return (
    <ul className={css.problems}>
      {problems.map(({ severity, message, hint, fix }, index) => (
        <li key={index} data-tone={severity === "error" ? "danger" : "caution"}>
          {severity === "error" ? <CircleAlert /> : <TriangleAlert />}
          <span>
            {message} <span className="muted">{hint}</span> <FixButton fix={fix} />
          </span>
        </li>
      ))}
    </ul>
  );
}
