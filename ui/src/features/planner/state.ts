import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { commands, type PlanRequest } from "../../bindings";

type Shown = { request: Partial<PlanRequest> } | { planning: string } | null;

export const usePlannerDialog = create<{ shown: Shown }>(() => ({ shown: null }));

export function show(shown: Shown) {
  usePlannerDialog.setState({ shown });
}

export function planFromGoal() {
  show({ request: {} });
}

export function revisePlan(plan: string) {
  show({ request: { revise: plan } });
}

/** Answers to questions arrive under "plans". */
export const TOPICS = ["planning", "plans"];

/** Those that made or revised the plan. Without one, those that are unfinished or have failed. */
export function usePlannings(plan: string | null) {
  return (
    useQuery({ queryKey: [TOPICS, "plannings", plan], queryFn: () => commands.plannings(plan) }).data ?? []
  );
}

export function usePlannerChoices() {
  return useQuery({ queryKey: ["settings", "planners"], queryFn: commands.plannerChoices });
}

export function useRevisionFeedback(plan: string) {
  return useQuery({
    queryKey: [["comments", "plans"], plan, "revision"],
    queryFn: () => commands.revisionFeedback(plan),
  }).data;
}
