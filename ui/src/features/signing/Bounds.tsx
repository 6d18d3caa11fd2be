import { CalendarCheck } from "lucide-react";
import type { OutcomeBounds, StepAssessment } from "../../bindings";
import { AmountField, Clamped, Notice, reveal } from "../../kit";
import { amountInWords } from "../outcome";

/** By currency: the most that one run may pay, where the approver has typed it. */
export type Raised = ReadonlyMap<string, string>;

export function withTotals(bounds: OutcomeBounds, raised: Raised): OutcomeBounds {
  return {
    ...bounds,
    totals: bounds.totals.map((it) => ({ ...it, amount: raised.get(it.currency) ?? it.amount })),
  };
}

interface Props {
  /** When it runs, and which inputs vary. */
  when: string[];
  /** Null if part of the outcome cannot be known, and absent until it is worked out. */
  bounds: OutcomeBounds | null | undefined;
  steps: StepAssessment[];
}

/** What a standing approval lets each run do, in words. */
export function BoundsInWords({ when, bounds, steps }: Props) {
  const number = (id: string) => steps.find((step) => step.id === id)?.number ?? id;
  const origins = bounds?.origins.map(([step, origin]) => `${origin} (step ${number(step)})`) ?? [];
  const paying = bounds?.totals.map(amountInWords).join(" and ");
  const words = bounds
    ? [
        paying ? `Each run may pay up to ${paying}.` : "No run may pay anything.",
        origins.length > 0 &&
          `Recipients, amounts and files must come from where they do today: ${origins.join("; ")}.`,
        "A run waits for a person if it does not fit, repeats an earlier effect or raises a new concern.",
      ]
    : [bounds === null && "Each run waits for a person wherever it fills in a value that no limit allows."];
  return (
    <Notice tone="accent" icon={CalendarCheck} title={reveal(when.join(" "))}>
      <Clamped lines={3}>{reveal(words.filter(Boolean).join(" "))}</Clamped>
    </Notice>
  );
}

export function TotalFields({
  bounds,
  onChange,
}: {
  bounds: OutcomeBounds;
  onChange: (currency: string, amount: string) => void;
}) {
  return bounds.totals.map(({ amount, currency }) => (
    <AmountField
      key={currency}
      label={`Paid in one run, at most${currency && ` (${currency})`}`}
      required
      value={amount}
      onChange={(most) => most !== null && onChange(currency, most)}
    />
  ));
}
