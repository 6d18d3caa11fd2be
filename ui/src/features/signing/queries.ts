import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { type Again, type Choices, commands, type Request, type Signing } from "../../bindings";
import type { Typed } from "../approval";

/** Reads once, and follows no change by itself: what is signed is what was read. */
export function useReadOnce<T>(read: () => Promise<T>) {
  const query = useQuery({ queryKey: ["to sign", useId()], queryFn: read, gcTime: 0, staleTime: Infinity });
  return {
    shown: query.isError ? undefined : query.data,
    error: query.error,
    isReady: !query.isFetching,
    readAgain: () => void query.refetch(),
  };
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

/** What the policy makes of some terms. It fails while they could not be signed anyway. */
export function useSigning(terms: unknown[], judge: () => Promise<Signing>) {
  const { data, isPending } = useQuery({
    queryKey: [["settings", "approvals"], "signing", ...terms],
    queryFn: judge,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { signing: data, isJudging: isPending };
}

export function usePlanSigning(plan: string, version: number, choices: Choices) {
  const terms = { ...choices, note: "" };
  return useSigning([plan, version, terms], () => commands.signing(plan, version, terms));
}
