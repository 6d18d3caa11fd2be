/** What the approval dialog is open for. */
import { create } from "zustand";
import type { Again, PlanView, Rerun } from "../../bindings";
import type { Typed } from "./queries";

export interface Subject {
  plan: string;
  version: number;
  inputs: Typed;
  again?: Again;
}

export const useSubject = create<{ subject: Subject | null }>(() => ({ subject: null }));
const show = (subject: Subject | null) => useSubject.setState({ subject });

export function openApproval(view: PlanView, inputs = view.request?.inputs ?? {}) {
  show({ plan: view.plan, version: view.version.number, inputs });
}

export function openApprovalAgain({ plan, version, inputs, again }: Rerun) {
  show({ plan, version, inputs, again });
}

export function closeApproval() {
  show(null);
}
