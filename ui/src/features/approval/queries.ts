import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { navigate } from "../../shell/router";
import { type Again, commands, type Request, type StartOptions } from "../../bindings";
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

/** The request as the approver first read it. What changes afterwards is announced, and never slipped in. */
export function useRequestAsRead(plan: string, version: number, inputs: Typed, again: Again | null) {
  const query = useQuery({
    queryKey: [["plans", "settings", "runs"], "request", plan, version, inputs, again],
    queryFn: () => commands.request(plan, version, inputs, again),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const [read, setRead] = useState<{ inputs: Typed; request: Request } | null>(null);
  const now = query.isPlaceholderData ? undefined : query.data;
  const readAgain = () => now && setRead({ inputs, request: now });
  // Until a newcomer has chosen a folder, nothing else can be set up that would change the request.
  const choseFolder = read?.request.folder === null && Boolean(now?.folder);
  if (read?.inputs !== inputs || choseFolder) readAgain();

  const latest = query.data?.latest_version ?? version;
  return {
    request: read?.request,
    error: query.error,
    isForTheseInputs: read?.inputs === inputs,
    newerVersion: latest > version ? latest : null,
    hasChanged: Boolean(now && read && now.seen !== read.request.seen),
    readAgain,
  };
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
