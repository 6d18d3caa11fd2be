import { Plus, Workflow } from "lucide-react";
import { memo, useMemo, useState } from "react";
import { shallow } from "zustand/shallow";
import type { Plan, Step } from "../../bindings";
import { Button, EmptyState } from "../../kit";
import { PlanGraph } from "../graph";
import { addStep, graphEditing } from "./actions";
import { useEditor, usePlan, useSession } from "./session";
import { useDraftProblems } from "./useDraftFindings";

function sameButForArguments(a: Step[], b: Step[]): boolean {
  const rest = (step: Step) => ({ ...step, with: null, children: null });
  const matches = (step: Step, at: number) => {
    const other = b[at];
    if (!other || step === other) return step === other;
    return shallow(rest(step), rest(other)) && sameButForArguments(step.children, other.children);
  };
  return a.length === b.length && a.every(matches);
}

/** A card has its arguments from the draft's check, so typing in one need not draw the graph again. */
function ignoringArguments() {
  let shown: Plan | undefined;
  return (plan: Plan) => (shown = shown && sameButForArguments(shown.steps, plan.steps) ? shown : plan);
}

export const GraphView = memo(function GraphView() {
  const session = useSession();
  const [drawnPlan] = useState(ignoringArguments);
  const plan = usePlan(drawnPlan);
  const positions = useEditor((state) => state.history.present.positions);
  const selected = useEditor((state) => state.selected);
  const problems = useDraftProblems();
  const check = useEditor((state) => state.check);
  const editing = useMemo(() => graphEditing(session), [session]);
  if (plan.steps.length === 0) {
    const first = (
      <Button variant="primary" icon={Plus} onClick={() => addStep(session)}>
        Add the first step
      </Button>
    );
    return (
      <EmptyState icon={Workflow} title="No steps yet" actions={first}>
        Then click the + under a step to add the next, or drag it to another step to connect the two.
      </EmptyState>
    );
  }
  return (
    <PlanGraph
      planId={session.plan}
      plan={plan}
      positions={positions}
      assessment={check?.assessment}
      problems={problems}
      selected={selected}
      onSelect={session.select}
      editing={editing}
    />
  );
});
