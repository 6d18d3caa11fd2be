import { useMemo } from "react";
import type { Assessment, Problem, StepAssessment } from "../../bindings";

/** What the backend found out about each step. */
export interface Findings {
  steps: Map<string, StepAssessment>;
  /** By step id. The plan's own problems are under `null`. */
  problems: Map<string | null, Problem[]>;
}

export function useFindings(assessment: Assessment | undefined, problems: Problem[] | undefined): Findings {
  return useMemo(() => {
    const findings: Findings = {
      steps: new Map(assessment?.steps.map((it) => [it.id, it])),
      problems: new Map(),
    };
    for (const problem of problems ?? []) {
      const known = findings.problems.get(problem.step);
      if (known) known.push(problem);
      else findings.problems.set(problem.step, [problem]);
    }
    return findings;
  }, [assessment, problems]);
}
