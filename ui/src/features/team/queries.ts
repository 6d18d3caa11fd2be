import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";

/** Requests lapse and approvals expire without anything being written. */
const AGEING = 30_000;
const TOPICS = ["settings", "approvals", "plans", "runs"];

export const useTeam = () => useQuery({ queryKey: ["settings", "team"], queryFn: commands.team });

const ALL = 2 ** 32 - 1;

export const useInForce = (most = ALL) =>
  useQuery({
    queryKey: [TOPICS, "in force", most],
    queryFn: () => commands.inForce(most),
    placeholderData: keepPreviousData,
    refetchInterval: AGEING,
  });

export const useSent = () =>
  useQuery({ queryKey: [TOPICS, "sent"], queryFn: commands.sentRequests, refetchInterval: AGEING });

export const useReceived = () =>
  useQuery({
    queryKey: ["settings", "received"],
    queryFn: commands.receivedRequests,
    refetchInterval: AGEING,
  });

/** What was last found in the shared folder. */
export const useSharedFiles = () =>
  useQuery({ queryKey: ["settings", "shared"], queryFn: commands.sharedFiles }).data;
