import type { Choices, StepAssessment } from "../../bindings";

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

export interface Choosing {
  choices: Choices;
  choose: (change: Partial<Choices>) => void;
}

/** The steps that are work of their own. A phase only groups others. */
export function workSteps(steps: StepAssessment[]) {
  return steps.filter((step) => step.kind !== "phase");
}
