/** What the approval dialog is open for. */
import { create } from "zustand";
import type { Again, PlanView, Rerun } from "../../bindings";
import type { Typed } from "./queries";

export type Subject =
  | { kind: "plan"; plan: string; version: number; inputs: Typed; again?: Again }
  | { kind: "run"; run: string }
  | { kind: "rollback"; run: string }
  | { kind: "schedule"; schedule: string }
  | { kind: "remote"; request: string };

export interface SubjectProps<Kind extends Subject["kind"]> {
  subject: Extract<Subject, { kind: Kind }>;
  onClose: () => void;
}

/** One of each kind: a request's file can be opened at any time, and must not discard what was being read. */
export const useSubjects = create<{ subjects: Subject[] }>(() => ({ subjects: [] }));

const without = (kind: Subject["kind"]) => useSubjects.getState().subjects.filter((it) => it.kind !== kind);

export function askToSign(subject: Subject) {
  useSubjects.setState({ subjects: [...without(subject.kind), subject] });
}

export function openApproval(view: PlanView, inputs = view.request?.inputs ?? {}) {
  askToSign({ kind: "plan", plan: view.plan, version: view.version.number, inputs });
}

export function openApprovalAgain({ plan, version, inputs, again }: Rerun) {
  askToSign({ kind: "plan", plan, version, inputs, again });
}

/** Closes the dialog of one kind, or all of them. */
export function closeApproval(kind?: Subject["kind"]) {
  useSubjects.setState({ subjects: kind ? without(kind) : [] });
}
