import { type Findings, findingsOf } from "../plan/findings";
import { useEditor } from "./session";

/** The findings of the last check. */
export function useDraftFindings(): Findings {
  const check = useEditor((state) => state.check);
  return findingsOf(check?.assessment, check?.problems);
}
