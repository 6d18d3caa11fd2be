/** What a person has typed into a step's form, by the backend's names for its fields. */
import { create } from "zustand";
import type { StepQuestion } from "../../../bindings";
import { humanize, revealAsText } from "../../../kit";
import type { Typed } from "../../approval";

/** It outlasts the page. It is not written to disk, where erasing the run would not reach it. */
const useDrafts = create<Record<string, Typed>>(() => ({}));

const NOTHING: Typed = {};

export function useDraft(run: string, step: string) {
  const key = `${run} ${step}`;
  return {
    typed: useDrafts((drafts) => drafts[key] ?? NOTHING),
    type: (fields: Typed) => useDrafts.setState((drafts) => ({ [key]: { ...drafts[key], ...fields } })),
    forget: () => useDrafts.setState({ [key]: NOTHING }),
  };
}

/** A form while it is filled in. */
export interface Filling {
  typed: Typed;
  type: (fields: Typed) => void;
  /** Why the backend refused a field, until that is changed. */
  faultOf: (field: string) => string | undefined;
  /** The fields that it refused the last time. */
  refused: ReadonlySet<string>;
}

export const fieldOf = ({ name }: StepQuestion, row: number) => `${name}#${row}`;
export const reasonOf = (question: StepQuestion, row: number) => `${fieldOf(question, row)}.reason`;

export function labelOf({ name, description }: StepQuestion) {
  return revealAsText(description.trim() || humanize(name));
}
