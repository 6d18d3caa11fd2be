import { useStore } from "zustand";
import type { Problem } from "../../bindings";
import { withoutKeys } from "../plan/findings";
import { outlineOf } from "../plan/outline";
import { useSession } from "./session";
import { useDraftProblems } from "./useDraftFindings";

export type Listed = Pick<Problem, "step" | "severity" | "message">;

/** The draft's problems, led by numbers that were typed and not understood, and so are not in the draft. */
export function useProblems(): Listed[] {
  const session = useSession();
  const checked = useDraftProblems() ?? [];
  useStore(session.numbers.store);
  const { byId } = outlineOf(session.work.plan);
  const unfit = session.numbers.unfit
    .filter(({ place }) => !place || byId.has(place))
    .map(({ place, label, cause }): Listed => ({
      step: place || null,
      severity: "error",
      message: `${label}: ${cause}`,
    }));
  return [...unfit, ...checked.map(withoutKeys)];
}
