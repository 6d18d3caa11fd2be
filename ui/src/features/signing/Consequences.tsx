import { Hand, TriangleAlert, Undo2 } from "lucide-react";
import type { Assessment, Request } from "../../bindings";
import { Clamped, Flag, Markdown, RiskBadge } from "../../kit";
import { Part } from "./Part";

/** What the plan is for, its risk, the expected outcome and the way back. */
export function Consequences({
  summary,
  assessment,
  expected_outcome,
  rollback,
}: Pick<Request, "summary" | "assessment" | "expected_outcome" | "rollback">) {
  return (
    <>
      <Part label="Summary">
        <Prose text={summary} />
      </Part>
      <Part label="Risk">
        <p>
          <RiskBadge risk={assessment.risk} /> {assessment.reason}
        </p>
      </Part>
      <Part label="Expected outcome">
        <Prose text={expected_outcome} />
      </Part>
      <Part label="Rollback">
        <Prose text={rollback} />
        <WayBack assessment={assessment} />
      </Part>
    </>
  );
}

function Prose({ text }: { text: string | null }) {
  return text ? (
    <Clamped lines={3}>
      <Markdown text={text} />
    </Clamped>
  ) : (
    <p className="muted">The plan does not say.</p>
  );
}

function WayBack({ assessment: { steps, first_irreversible } }: { assessment: Assessment }) {
  const first = steps.find((step) => step.id === first_irreversible);
  if (first)
    return (
      <Flag tone="serious" icon={TriangleAlert}>
        Step {first.number} is the first that cannot be undone.
      </Flag>
    );
  if (steps.some((step) => step.reversal === "by_hand"))
    return (
      <Flag tone="neutral" icon={Hand}>
        What people do, only people can undo.
      </Flag>
    );
  const changesNothing = steps.every((step) => step.reversal === "not_needed");
  return (
    <Flag tone="good" icon={Undo2}>
      {changesNothing ? "There will be nothing to undo." : "Every change has an undo."}
    </Flag>
  );
}
