import { useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";

export function useMaintenance() {
  return useQuery({ queryKey: ["settings", "maintenance"], queryFn: commands.maintenanceStatus });
}
