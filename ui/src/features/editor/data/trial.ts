/** What the draft's reads of files and tables give. Each answer is `undefined` until it has first come. */
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Reference } from "../../../bindings";
import { outlineOf } from "../../plan/outline";
import { useEditor, usePlan, useSession } from "../session";
import { type ColumnValues, type Shape, type TableAt, wire } from "./wire";

/** The start of a query's key, which is new after each edit that could change the data. */
export function useDataKey() {
  return ["settings", "trial", useSession().plan, useEditor((state) => state.edition)];
}

/** The last answer stays on show until that of the latest edit has come. Any other is dropped. */
export const FOLLOWING = { placeholderData: keepPreviousData, gcTime: 0, staleTime: Infinity };

export function useTrial(step: string | null) {
  const session = useSession();
  return useQuery({
    queryKey: [...useDataKey(), "step", step],
    queryFn: () => wire.tryDraft(session.plan, session.work.plan, step),
    ...FOLLOWING,
  });
}

/** One result of an earlier step, such as its `rows` or its `count`, which is its `name`. */
export interface Earlier extends Shape {
  step: string;
  number: string;
  title: string;
  reference: Reference;
}

/**
 * What a step can use, the nearest step's first. Without a step, what the plan's checks can.
 * A step is absent if it cannot be tried here, such as a call to a service, or one that is half built.
 */
export function useEarlier(step: string | null): { results: Earlier[]; item: Shape | null } | undefined {
  const trial = useTrial(step).data;
  const outline = usePlan(outlineOf);
  return useMemo(() => {
    const results = trial?.earlier.flatMap(({ step: id, results }) => {
      const row = outline.byId.get(id);
      if (!row) return [];
      return results.map((shape): Earlier => {
        const reference: Reference = { from: "step", id, path: [shape.name] };
        return { ...shape, step: id, number: row.number, title: row.step.title, reference };
      });
    });
    return results && { results, item: trial?.item ?? null };
  }, [trial, outline]);
}

/** The columns of the table in an argument, or of the file that it names. Empty if they are not known. */
export function useColumns(step: string | null, argument: string): Shape[] | undefined {
  const trial = useTrial(step).data;
  return trial && (trial.arguments.find(({ name }) => name === argument)?.columns ?? NONE);
}

const NONE: Shape[] = [];

/** Nothing is asked while `step` or `column` is null. */
export function useColumnValues(
  step: string | null,
  table: TableAt,
  column: string | null,
): ColumnValues | undefined {
  const session = useSession();
  return useQuery({
    queryKey: [...useDataKey(), "values", step, table, column],
    queryFn: () => wire.draftValues(session.plan, session.work.plan, step ?? "", table, column ?? ""),
    enabled: step !== null && column !== null,
    ...FOLLOWING,
    placeholderData: (last, query) => (query?.queryKey.at(-1) === column ? last : undefined),
  }).data;
}
