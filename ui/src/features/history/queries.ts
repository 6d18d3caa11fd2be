import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { commands, type ExceptionKind, type RegisterQuery, type RunQuery } from "../../bindings";

/** A process that dies writes nothing, so what is running is looked at again and again. */
const WHILE_RUNNING = 2000;

const PAGED = {
  initialPageParam: null as number | null,
  getNextPageParam: (page: { next: number | null }) => page.next,
  placeholderData: keepPreviousData,
};

/** How many runs the index still lacks. Only a first look at a large history takes more than a moment. */
export function useRunsToIndex() {
  return useQuery({
    queryKey: ["history index"],
    queryFn: commands.prepareHistory,
    refetchInterval: ({ state }) => (state.data ? 1 : false),
  });
}

export function useFoundRuns(query: RunQuery) {
  return useInfiniteQuery({
    ...PAGED,
    queryKey: ["runs", "found", query],
    queryFn: ({ pageParam }) => commands.findRuns(query, pageParam),
    refetchInterval: ({ state }) =>
      state.data?.pages[0]?.rows.some((run) => run.status === "running") ? WHILE_RUNNING : false,
  });
}

export function useExceptions(query: RunQuery, kinds: ExceptionKind[]) {
  return useInfiniteQuery({
    ...PAGED,
    queryKey: [["runs", "plans"], "exceptions", query, kinds],
    queryFn: ({ pageParam }) => commands.exceptions(query, kinds, pageParam),
  });
}

export function useRegisterRows(query: RegisterQuery) {
  return useInfiniteQuery({
    ...PAGED,
    queryKey: ["runs", "register", query],
    queryFn: ({ pageParam }) => commands.registerRows(query, pageParam),
  });
}

/** It keeps no earlier answer meanwhile, which would be a sum of other rows than those in sight. */
export function useRegisterTotals(query: RegisterQuery) {
  return useQuery({
    queryKey: ["runs", "register totals", query],
    queryFn: () => commands.registerTotals(query),
  });
}

export function useCharts(query: RunQuery) {
  return useQuery({
    queryKey: ["runs", "charts", query],
    queryFn: () => commands.charts(query),
    placeholderData: keepPreviousData,
  });
}

export function useFilterChoices() {
  return useQuery({ queryKey: [["runs", "plans"], "filter choices"], queryFn: commands.filterChoices });
}

export function useSavedViews() {
  return useQuery({ queryKey: ["runs", "saved views"], queryFn: commands.savedViews });
}
