import type { Assessment, Problem, StepAssessment } from "../../bindings";
import { cached } from "../../kit";

/** A problem, which one click may put right. */
export interface Finding extends Problem {
  fix?: { label: string; apply: () => void };
}

/** What the backend found out about each step. */
export interface Findings {
  steps: Map<string, StepAssessment>;
  /** By step id. The plan's own problems are under `null`. */
  problems: Map<string | null, Finding[]>;
}

/** The backend also names keys and ids, in brackets, for those who edit the file. The window shows neither. */
export function withoutKeys(problem: Problem): Problem {
  return { ...problem, message: problem.message.replace(/(?<=”) \(\w+\)|(?<=step [\d.]+) \(“[^”]*”\)/g, "") };
}

const NO_STEPS: StepAssessment[] = [];

const sorted = cached((steps: StepAssessment[], problems: Problem[] | undefined) => {
  const findings: Findings = {
    steps: new Map(steps.map((it) => [it.id, it])),
    problems: new Map(),
  };
  for (const problem of problems?.map(withoutKeys) ?? []) {
    const known = findings.problems.get(problem.step);
    if (known) known.push(problem);
    else findings.problems.set(problem.step, [problem]);
  }
  return findings;
});

export function findingsOf(assessment: Assessment | undefined, problems: Problem[] | undefined): Findings {
  return sorted(assessment?.steps ?? NO_STEPS, problems);
}
