import type { Problem } from "../../bindings";
import { cached } from "../../kit";
import { type Finding, type Findings, findingsOf } from "../plan/findings";
import { useEditor } from "./session";

const joined = cached((problems: Problem[], missing: Finding[]) => [...problems, ...missing]);

/** The problems of the last check, and the columns that are not there. */
export function useDraftProblems(): Finding[] | undefined {
  return useEditor(({ check, missing }) => (check ? joined(check.problems, missing) : undefined));
}

export function useDraftFindings(): Findings {
  return findingsOf(
    useEditor((state) => state.check?.assessment),
    useDraftProblems(),
  );
}
