import { useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";

export const SCHEDULES = {
  queryKey: [["schedules", "plans", "approvals", "runs", "settings"], "schedules"],
  queryFn: commands.schedules,
  // An approval nears its end without anything being written.
  refetchInterval: 60_000,
};

export function useSchedules() {
  return useQuery(SCHEDULES);
}
