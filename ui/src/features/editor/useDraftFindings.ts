import type { DraftCheck } from "../../bindings";
import { type Findings, findingsOf } from "../plan/findings";
import { useEditor } from "./session";

const NOTHING_YET = findingsOf(undefined, undefined);
const known = new WeakMap<DraftCheck, Findings>();

/** The findings of the last check, worked out once for all who show them. */
export function useDraftFindings(): Findings {
  const check = useEditor((state) => state.check);
  if (!check) return NOTHING_YET;
  const findings = known.get(check) ?? findingsOf(check.assessment, check.problems);
  known.set(check, findings);
  return findings;
}
