import { useQuery } from "@tanstack/react-query";
import { commands, type RunSummary } from "../../bindings";
import { A_MOMENT } from "../../shell/queries";

/** A process that dies writes nothing, so what is running is looked at again and again. */
const WHILE_RUNNING = 2000;

const isRunning = (run: Pick<RunSummary, "status">) => run.status === "running";

export function useRuns(limit: number) {
  return useQuery({
    queryKey: ["runs", "list", limit],
    queryFn: () => commands.runs({ plan: null, limit }),
    staleTime: A_MOMENT,
    refetchInterval: ({ state }) => (state.data?.some(isRunning) ? WHILE_RUNNING : false),
  });
}

const RECENT = 500;

/** How many of the recent runs are under way, in any process. */
export function useRunningCount() {
  return useRuns(RECENT).data?.filter(isRunning).length ?? 0;
}

export function useRun(run: string) {
  return useQuery({
    queryKey: [["runs", "approvals", "plans"], "run", run],
    queryFn: () => commands.run(run),
    refetchInterval: ({ state }) => (state.data && isRunning(state.data) ? WHILE_RUNNING : false),
  });
}
