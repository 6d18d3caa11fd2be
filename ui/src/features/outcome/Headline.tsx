import { CircleHelp, CircleX, PenLine, Sparkles } from "lucide-react";
import type { Money, OutcomeSummary } from "../../bindings";
import { Button, Flag, Notice, reveal, RiskBadge, Row, Sentences } from "../../kit";
import css from "./outcome.module.css";

const NOT_ASKED = "A model's answer is missing from what you see, because asking costs money.";

/** The totals, the risk and the way back. */
export function Headline({ summary: { headline, risk, undoing } }: { summary: OutcomeSummary }) {
  return (
    <section className={css.lead} aria-label="What will happen">
      <h3 className={css.headline} aria-live="polite">
        {reveal(headline)}
      </h3>
      {risk && (
        <Row>
          <RiskBadge risk={risk} />
          <span>{undoing}</span>
        </Row>
      )}
    </section>
  );
}

/** What the plan takes for granted wrongly, where the run will not ask, and where it stops being known. */
export function Doubts({ summary, onSpend }: { summary: OutcomeSummary; onSpend?: (most: Money) => void }) {
  const { untrue, unknowns, points, cost_to_know: cost } = summary;
  const ask = cost !== null && onSpend && (
    <Button small icon={Sparkles} onClick={() => onSpend(cost)}>
      Ask the model, for at most {cost}
    </Button>
  );
  return (
    <>
      {untrue.map((assumption) => (
        <Flag key={assumption} tone="danger" icon={CircleX}>
          The plan assumes this, and it does not hold: {reveal(assumption)}
        </Flag>
      ))}
      {points.length > 0 && (
        <Flag tone="neutral" icon={PenLine}>
          This also answers {points.length === 1 ? "the approval point" : "the approval points"}:{" "}
          {reveal(points.join(", "))}.
        </Flag>
      )}
      {(unknowns.length > 0 || ask) && (
        <Notice icon={CircleHelp} actions={ask}>
          <Sentences sentences={[...new Set(unknowns.map((it) => it.why)), ...(ask ? [NOT_ASKED] : [])]} />
        </Notice>
      )}
    </>
  );
}
