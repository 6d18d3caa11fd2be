import { useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";

export function useFormsOf(plan: string) {
  return useQuery({ queryKey: ["plans", "forms", plan], queryFn: () => commands.formsOf(plan) });
}
