import type { Budget } from "../bindings";
import { formatDuration } from "./time";
import { count } from "./words";

/** "At most 10 steps, 5 minutes". */
export function budgetInWords({ max_steps, max_cost, max_wall_time }: Budget) {
  const limits = [
    max_steps !== null && count(max_steps, "step"),
    max_wall_time !== null && formatDuration(max_wall_time),
    max_cost !== null && `a cost of ${max_cost}`,
  ].filter(Boolean);
  return limits.length > 0 ? `At most ${limits.join(", ")}` : "No limit";
}
