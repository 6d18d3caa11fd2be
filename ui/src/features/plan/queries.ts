import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { commands, type ToolSpec } from "../../bindings";

const NO_TOOLS: ToolSpec[] = [];

export function useTools(): ToolSpec[] {
  return (
    useQuery({ queryKey: ["settings", "tools"], queryFn: commands.tools, staleTime: Infinity }).data ??
    NO_TOOLS
  );
}

/** It is read again only when something changes, so a plan seen before opens at once. */
export function usePlanView(plan: string, version: number | undefined) {
  return useQuery({
    queryKey: [["plans", "settings"], "view", plan, version],
    queryFn: () => commands.plan(plan, version ?? null),
    placeholderData: (last) => last,
    staleTime: Infinity,
  });
}

export function positionsQuery(plan: string) {
  return { queryKey: ["positions", plan], queryFn: () => commands.positions(plan), staleTime: Infinity };
}

/** It can hold thousands, so it is read again only when a plan has changed. */
export function usePlans(search = "", archived = false) {
  return useQuery({
    queryKey: ["plans", "list", search, archived],
    queryFn: () => commands.plans(search, archived),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
}

export function useHasDraft(plan: string): boolean {
  return (
    useQuery({ queryKey: ["drafts", "plans"], queryFn: commands.draftedPlans }).data?.includes(plan) ?? false
  );
}
