import { useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";

export function useCareStatus() {
  return useQuery({ queryKey: ["settings", "care"], queryFn: commands.careStatus });
}
