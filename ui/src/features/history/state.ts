import { useMemo } from "react";
import { create } from "zustand";
import { navigate } from "../../shell/router";
import type { Deed, EffectResult, ExceptionKind, RegisterQuery, RunQuery } from "../../bindings";

interface Shown {
  list: "runs" | "register" | "exceptions";
  query: RunQuery;
  kind: ExceptionKind | "all";
  /** The register's own filters. It shares the others with the runs. */
  deeds: Deed[];
  results: EffectResult[];
  withCharts: boolean;
  /** The runs that are ticked, to be compared. */
  ticked: string[];
}

/** It outlives the page, so that coming back from a run finds the same list. */
export const useShown = create<Shown>(() => ({
  list: "runs",
  query: {},
  kind: "all",
  deeds: [],
  results: [],
  withCharts: true,
  ticked: [],
}));

export function useShownQuery() {
  return useShown((shown) => shown.query);
}

/** Those of the runs' filters that the register has too. */
export function sharedWithRegister({ search, plan, approver, since, until, last_days }: RunQuery) {
  return withoutBlanks({ search, plan, approver, since, until, last_days });
}

export function useRegisterQuery(): RegisterQuery {
  const { query, deeds, results } = useShown();
  return useMemo(() => {
    const { approver, ...same } = sharedWithRegister(query);
    return withoutBlanks({ ...same, signer: approver, kind: deeds, result: results });
  }, [query, deeds, results]);
}

export function clearFilters() {
  useShown.setState({ query: {}, deeds: [], results: [] });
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
export function withoutBlanks<Query extends object>(query: Query): Partial<Query> {
  const isSet = ([, value]: [string, unknown]) =>
    value !== null && value !== undefined && value !== "" && !(Array.isArray(value) && value.length === 0);
  return Object.fromEntries(
    Object.entries(query)
      .filter(isSet)
      .sort(([a], [b]) => a.localeCompare(b)),
  ) as Partial<Query>;
}

export function isEverything(query: RunQuery | RegisterQuery) {
  return Object.keys(query).length === 0;
}

export function kindsOf(kind: Shown["kind"]) {
  return kind === "all" ? [] : [kind];
}
