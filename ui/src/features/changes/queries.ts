import { skipToken, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { type Baseline, commands } from "../../bindings";
import { toastError } from "../../kit";

/** Two versions of a plan to compare. */
export interface Pair {
  plan: string;
  from: number;
  to: number;
}

export function useBaseline(plan: string, version: number) {
  return useQuery({
    queryKey: [["plans", "approvals", "comments"], plan, "baseline", version],
    queryFn: () => commands.baseline(plan, version),
    // A remembered answer would be shown, and so count as reviewed, before the right one came.
    gcTime: 0,
  });
}

export function sinceWords({ version, reviewed }: Baseline) {
  return `version ${version}${reviewed ? ", which you last reviewed" : ""}`;
}

/** Versions never change, but what their tools would do follows the connections. */
export function useComparison(plan: string, from: number | undefined, to: number) {
  return useQuery({
    queryKey: ["settings", plan, "comparison", from, to],
    queryFn: from === undefined ? skipToken : () => commands.compare(plan, from, to),
    structuralSharing: false,
  });
}

/** The changes since the version that was last reviewed. */
export function useChangesSince(plan: string, version: number) {
  const since = useBaseline(plan, version);
  const compared = useComparison(plan, since.data?.version, version);
  return {
    baseline: since.data,
    comparison: compared.data,
    error: since.error ?? compared.error,
    isPending: since.isPending || (Boolean(since.data) && compared.isPending),
  };
}

/** Tells the backend that a version is being read. */
export function useMarkReviewed(plan: string, version: number) {
  useEffect(() => {
    commands.markOpened(plan, version).catch(toastError);
  }, [plan, version]);
}
