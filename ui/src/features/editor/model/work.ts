import type { Plan } from "../../../bindings";
import type { Positions } from "../../graph";
import { type History, record, type Typing } from "./history";

/** All that undo brings back. */
export interface Work {
  plan: Plan;
  /** The version that the edit started from. */
  base: number;
  positions: Positions;
  /** What was typed in the source view, until the plan is changed in another way. */
  source: { text: string; unread: boolean } | null;
}

export function editPlan(history: History<Work>, change: (plan: Plan) => Plan, typing: Typing | null = null) {
  const plan = change(history.present.plan);
  return plan === history.present.plan
    ? history
    : record(history, { ...history.present, plan, source: null }, typing);
}
