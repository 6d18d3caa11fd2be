import { create } from "zustand";
import { navigate } from "../../shell/router";
import type { ExceptionKind, RunQuery } from "../../bindings";

interface Shown {
  list: "runs" | "exceptions";
  query: RunQuery;
  kind: ExceptionKind | "all";
  withCharts: boolean;
  /** The runs that are ticked, to be compared. */
  ticked: string[];
}

/** It outlives the page, so that coming back from a run finds the same list. */
export const useShown = create<Shown>(() => ({
  list: "runs",
  query: {},
  kind: "all",
  withCharts: true,
  ticked: [],
}));

export function useShownQuery() {
  return useShown((shown) => shown.query);
}

export function setQuery(query: RunQuery) {
  useShown.setState({ query: withoutBlanks(query) });
}

export function narrow(change: RunQuery) {
  setQuery({ ...useShown.getState().query, ...change });
}

/** Opens the Runs page with these filters. */
export function showRuns(query: RunQuery) {
  useShown.setState({ list: "runs", query: withoutBlanks(query) });
  navigate({ page: "runs" });
}

/** The same filters always give the same object, with the same order of keys. */
export function withoutBlanks(query: RunQuery): RunQuery {
  const isSet = ([, value]: [string, unknown]) =>
    value !== null && value !== undefined && value !== "" && !(Array.isArray(value) && value.length === 0);
  return Object.fromEntries(
    Object.entries(query)
      .filter(isSet)
      .sort(([a], [b]) => a.localeCompare(b)),
  );
}

export function isEverything(query: RunQuery) {
  return Object.keys(query).length === 0;
}

export function kindsOf(kind: Shown["kind"]) {
  return kind === "all" ? [] : [kind];
}
