import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";
import { useRunningCount } from "../runs";

export function useInbox() {
  // A run whose process dies writes nothing, but it stops counting as running.
  const running = useRunningCount();
  return useQuery({
    queryKey: [["plans", "approvals", "runs"], "inbox", running],
    queryFn: commands.inbox,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}
