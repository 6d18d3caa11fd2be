import { useQuery } from "@tanstack/react-query";
import { navigate } from "../../shell/router";
import { commands } from "../../bindings";

export function useGoals() {
  return useQuery({ queryKey: ["goals", "list"], queryFn: commands.goals });
}

export function useGoal(goal: string) {
  return useQuery({
    queryKey: [["goals", "runs", "plans", "planning"], "goal", goal],
    queryFn: () => commands.goal(goal),
  });
}

export function openGoal(goal?: string) {
  navigate({ page: "goals", goal });
}

export const GOALS = { label: "Goals", onOpen: () => openGoal() };
