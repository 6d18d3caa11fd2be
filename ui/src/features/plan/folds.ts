import { create } from "zustand";
import { type Outline, phasesOf } from "./outline";

const NONE: ReadonlySet<string> = new Set();
const useAllFolds = create<Record<string, ReadonlySet<string>>>(() => ({}));

/** The folded phases of a plan, which its document and its graph share while the window is open. */
export function useFolds(plan: string): ReadonlySet<string> {
  return useAllFolds((all) => (Object.hasOwn(all, plan) ? all[plan] : undefined) ?? NONE);
}

export function setFolded(plan: string, phases: string[], folded: boolean) {
  useAllFolds.setState((all) => {
    const next = new Set(Object.hasOwn(all, plan) ? all[plan] : undefined);
    if (phases.every((id) => next.has(id) === folded)) return all;
    for (const id of phases) next[folded ? "add" : "delete"](id);
    return { [plan]: next };
  });
}

export function unfoldAround(plan: string, outline: Outline, id: string) {
  const row = outline.byId.get(id);
  if (row)
    setFolded(
      plan,
      phasesOf(row).map((phase) => phase.step.id),
      false,
    );
}
