import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useId, useRef, useState } from "react";
import { commands, type Money, type OutcomeOf, type OutcomeRef } from "../../bindings";
import { newTicket, toastError } from "../../kit";

/** Reads are done for real, so typing an input does not start them at every key. */
const TYPING_PAUSE_MS = 300;

export type WorkingOut = ReturnType<typeof useWorkOut>;

/**
 * Works an outcome out, and again whenever `of` or `basis` changes. It follows no other change by itself: what is
 * signed is what was read. Nothing is done while `of` is null.
 */
export function useWorkOut(of: OutcomeOf | null, basis?: string) {
  const client = useQueryClient();
  const asked = JSON.stringify([of, basis]);
  const queryKey = ["worked out", useId(), asked];
  const [ticket, setTicket] = useState<string | null>(null);
  const [cancelled, setCancelled] = useState<string | null>(null);
  // A click allows the cost once, and not for each later change of the choices.
  const allowed = useRef<Money | null>(null);
  const isCancelled = cancelled === asked;

  const query = useQuery({
    queryKey,
    queryFn: async ({ signal }) => {
      const spend = allowed.current;
      allowed.current = null;
      if (ticket) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      if (!of || signal.aborted) return null;
      const mine = newTicket();
      setTicket(mine);
      signal.addEventListener("abort", () => void commands.cancelOutcome(mine).catch(toastError));
      return commands.workOutOutcome(of, spend, mine);
    },
    enabled: of !== null && !isCancelled,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });
  const ticking = useMutation({
    mutationFn: async (change: { key: string[]; outcome: OutcomeRef; items: number[]; ticked: boolean }) => {
      client.setQueryData(change.key, await commands.tickItems(change.outcome, change.items, change.ticked));
    },
    // One after another, so that the last summary is that of the last tick.
    scope: { id: "ticks" },
    onError: toastError,
  });

  const isWorking = query.isFetching;
  const isCurrent = of !== null && query.isSuccess && !query.isPlaceholderData && !isWorking && !isCancelled;
  const summary = (isCurrent && query.data) || undefined;
  return {
    /** For exactly what is asked now. */
    summary,
    /** The one before stays in place while the next is worked out, so that nothing jumps. */
    shown: summary ?? ((isWorking && query.data) || undefined),
    isWorking,
    isTicking: ticking.isPending,
    isCancelled,
    error: isWorking ? null : query.error,
    ticket,
    cancel: () => {
      setCancelled(asked);
      void client.cancelQueries({ queryKey });
    },
    again: (spend: Money | null = null) => {
      allowed.current = spend;
      setCancelled(null);
      void query.refetch();
    },
    tick: (items: number[], ticked: boolean) => {
      if (summary) ticking.mutate({ key: queryKey, outcome: summary.outcome, items, ticked });
    },
  };
}
