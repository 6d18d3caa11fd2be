import { type Choices, DEFAULT_CHOICES, type StepAssessment } from "../../bindings";
import { formatDuration } from "../../kit";

const HOUR = 3_600_000;

/** What the window offers. The backend takes any length, and has the default. */
export const EXPIRIES = [
  ...new Set([1 / 4, 1, 8, 24, 72, 168, 720].map((hours) => hours * HOUR)).add(DEFAULT_CHOICES.expires_in),
]
  .sort((a, b) => a - b)
  .map((span) => ({ value: String(span), label: span === HOUR ? "1 hour" : formatDuration(span) }));

/** The backend's, in a form that can be changed. */
export function defaultChoices(): Choices {
  const { limits } = DEFAULT_CHOICES;
  return { ...DEFAULT_CHOICES, limits: { ...limits, recipients: [...limits.recipients] } };
}

export interface Choosing {
  choices: Choices;
  choose: (change: Partial<Choices>) => void;
}

/** The steps that are work of their own. A phase only groups others. */
export function workSteps(steps: StepAssessment[]) {
  return steps.filter((step) => step.kind !== "phase");
}
