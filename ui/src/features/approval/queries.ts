import { useQuery } from "@tanstack/react-query";
import { navigate } from "../../shell/router";
import { commands, type StartOptions } from "../../bindings";
import { useTicket } from "../../kit";
import { ensureSetUp } from "../identity";

/** A plan's inputs as they were typed. Those left out take their defaults. */
export type Typed = Record<string, string>;

export function useApprovals(plan: string) {
  return useQuery({
    queryKey: [["approvals", "plans"], "approvals", plan],
    queryFn: () => commands.approvals(plan),
    // An approval expires without anything being written.
    refetchInterval: 30_000,
  });
}

/** Starts one run, and leaves for its page. */
export function useStartRun() {
  const ticket = useTicket();
  return async (plan: string, options: Partial<StartOptions>) => {
    await ensureSetUp();
    const run = await commands.startRun(
      plan,
      { version: null, inputs: {}, approval: null, ...options },
      ticket,
    );
    navigate({ page: "run", run });
  };
}
