import { useQuery } from "@tanstack/react-query";
import { Target } from "lucide-react";
import { commands } from "../../bindings";
import { Button, List, Notice, reveal, Section } from "../../kit";
import { GoalRow } from "./GoalRow";
import { openGoal, useGoals } from "./queries";

function useNeedingAttention() {
  return useGoals().data?.filter((goal) => goal.needs_attention) ?? [];
}

export function useWaitingGoals() {
  return useNeedingAttention().length;
}

export function WaitingGoals() {
  const goals = useNeedingAttention();
  if (goals.length === 0) return null;
  return (
    <Section title="Goals that need you">
      <List label="Goals that need you">
        {goals.map((goal) => (
          <GoalRow key={goal.goal} goal={goal} />
        ))}
      </List>
    </Section>
  );
}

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
