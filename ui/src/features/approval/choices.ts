/** Every default and bound of an approval that the window states itself. */
import type { Budget, Choices, StepAssessment } from "../../bindings";

const HOUR = 3_600_000;

export const EXPIRIES = [
  { value: `${HOUR / 4}`, label: "15 minutes" },
  { value: `${HOUR}`, label: "1 hour" },
  { value: `${8 * HOUR}`, label: "8 hours" },
  { value: `${24 * HOUR}`, label: "24 hours" },
  { value: `${3 * 24 * HOUR}`, label: "3 days" },
  { value: `${7 * 24 * HOUR}`, label: "7 days" },
  { value: `${30 * 24 * HOUR}`, label: "30 days" },
];

export const DEFAULT_CHOICES: Choices = {
  inputs: {},
  scope: null,
  runs: 1,
  expires_in: 24 * HOUR,
  limits: { recipients: [], max_amount: null, max_count: null, folder: null },
  carry: "keep",
  binding: null,
  note: "",
};

/** A schedule's budget for each run: no tighter than the plan's own. */
export const DEFAULT_BUDGET: Budget = { max_steps: null, max_cost: null, max_wall_time: null };
export const MOST_MINUTES = 365 * 24 * 60;

export const DEFAULT_SENDING = { answer_within: null, rehearse: true };

// The backend decides these two. They only put it into words.
export const RENEWAL_LASTS = "24 hours";
export const ANSWER_WITHIN = "a week";

export interface Choosing {
  choices: Choices;
  choose: (change: Partial<Choices>) => void;
}

/** The steps that are work of their own. A phase only groups others. */
export function workSteps(steps: StepAssessment[]) {
  return steps.filter((step) => step.kind !== "phase");
}
