import { useShallow } from "zustand/shallow";
import type { Step } from "../../../bindings";
import { outlineOf } from "../../plan/outline";
import { usePlan } from "../session";

/** Some fields of a step. The caller is drawn again only when one of them changes. */
export function useStep<T extends object>(id: string, pick: (step: Step) => T): Partial<T> {
  return usePlan(
    useShallow((plan) => {
      const step = outlineOf(plan).byId.get(id)?.step;
      return step ? pick(step) : {};
    }),
  );
}
