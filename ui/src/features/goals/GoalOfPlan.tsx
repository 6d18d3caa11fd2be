import { useQuery } from "@tanstack/react-query";
import { Target } from "lucide-react";
import { commands } from "../../bindings";
import { Button, Notice, reveal } from "../../kit";
import { openGoal } from "./queries";

/** Above a plan that was made for a goal. */
export function GoalOfPlan({ plan }: { plan: string }) {
  const goal = useQuery({ queryKey: ["goals", "of", plan], queryFn: () => commands.goalOfPlan(plan) }).data;
  if (!goal) return null;
  return (
    <Notice
      icon={Target}
      actions={
        <Button small onClick={() => openGoal(goal.goal)}>
          Open the goal
        </Button>
      }
    >
      Part of the goal “{reveal(goal.title)}”
      {goal.stop?.plan === plan && ", which runs it once it is approved"}.
    </Notice>
  );
}
