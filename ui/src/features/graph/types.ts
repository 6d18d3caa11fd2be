import { createContext } from "react";
import type { Point, StepView } from "../../bindings";

/** Where people moved steps, by id, from the corner of the step's phase or of the whole graph. */
export type Positions = Record<string, Point>;

export interface Mark {
  tone: "added" | "removed" | "changed" | "moved";
  label: string;
}

export type EdgeMark = "added" | "removed";

/** `to` waits for `from`. */
export interface Link {
  from: string;
  to: string;
}

export interface GraphEditing {
  /** The steps that cannot be made to wait for this one, each with the reason. */
  refusals: (from: string) => Promise<Map<string, string>>;
  /** Removes one link, adds one, or both, as one edit. It says so if that is refused. */
  relink: (change: { remove?: Link; add?: Link }) => void;
  insertOn: (link: Link) => void;
  addBranch: (from: string) => void;
  place: (positions: Positions) => void;
}

/** Where each step of a run stands, by id. */
export type Progress = ReadonlyMap<string, StepView>;

export const GraphContext = createContext<{ planId: string; editing?: GraphEditing; progress?: Progress }>({
  planId: "",
});

export const MARK_TONES = { added: "good", removed: "danger", changed: "caution", moved: "accent" } as const;
