import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { commands, type Topic } from "../../bindings";
import { A_MOMENT } from "../../shell/queries";
import { useRunningCount } from "../runs";

const TOPICS: Topic[] = [
  "plans",
  "approvals",
  "runs",
  "settings",
  "folders",
  "goals",
  "schedules",
  "tasks",
  "planning",
];
/** Requests lapse and approvals run out without anything being written. */
const AGEING = 30_000;

export function useInboxQuery() {
  // A run whose process dies writes nothing, but it stops counting as running.
  const running = useRunningCount();
  return useQuery({
    queryKey: [TOPICS, "inbox", running],
    queryFn: commands.inbox,
    placeholderData: keepPreviousData,
    refetchInterval: AGEING,
    staleTime: A_MOMENT,
    gcTime: 0,
  });
}
