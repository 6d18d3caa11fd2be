/** What the draft's reads of files and tables give. Each answer is `undefined` until it has first come. */
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { type ColumnValues, commands, type Reference, type Sampled, type TableAt } from "../../../bindings";
import { ABOUT_FILES, hasData } from "../../plan/columns";
import { outlineOf } from "../../plan/outline";
import { useEditor, usePlan, useSession } from "../session";

/** The start of a query's key, which is new after each edit that could change the data. */
function useDataKey() {
  return [...ABOUT_FILES, useSession().plan, useEditor((state) => state.edition)];
}

/** The last answer stays on show until that of the latest edit has come. Any other is dropped. */
const FOLLOWING = { placeholderData: keepPreviousData, gcTime: 0, staleTime: Infinity };

let lastAsked: Promise<unknown> = Promise.resolve();

/** The backend tries one thing at a time. What an edit has outdated by its turn is never asked. */
function inTurn<T>(signal: AbortSignal, ask: () => Promise<T>): Promise<T> {
  const turn = () => {
    signal.throwIfAborted();
    return ask();
  };
  return (lastAsked = lastAsked.then(turn, turn));
}

export function useHasData() {
  return usePlan(hasData);
}

/** A plan that reads nothing is tried only if that is asked for. */
export function useTrial(step: string | null, inAnyCase = false) {
  const session = useSession();
  const isWanted = useHasData() || inAnyCase;
  return useQuery({
    queryKey: [...useDataKey(), "step", step, isWanted],
    queryFn: ({ signal }) =>
      isWanted ? inTurn(signal, () => commands.tryDraft(session.plan, session.work.plan, step)) : null,
    ...FOLLOWING,
  });
}

/** One result of an earlier step, such as its `rows` or its `count`, which is its `name`. */
export interface Earlier extends Sampled {
  step: string;
  number: string;
  title: string;
  reference: Reference;
}

/**
 * What a step can use, the nearest step's first. Without a step, what the plan's checks can.
 * A step is absent if it cannot be tried here, such as a call to a service, or one that is half built.
 */
export function useEarlier(step: string | null): { results: Earlier[]; item: Sampled | null } | undefined {
  const { data: trial, isPending } = useTrial(step);
  const outline = usePlan(outlineOf);
  return useMemo(() => {
    const results = (trial?.earlier ?? []).flatMap(({ step: id, results }) => {
      const row = outline.byId.get(id);
      if (!row) return [];
      return results.map((shape): Earlier => {
        const reference: Reference = { from: "step", id, path: [shape.name] };
        return { ...shape, step: id, number: row.number, title: row.step.title, reference };
      });
    });
    return isPending ? undefined : { results, item: trial?.item ?? null };
  }, [trial, isPending, outline]);
}

const NONE: Sampled[] = [];

/** The columns of the table in an argument, or of the file that it names. Empty if they are not known. */
export function useColumns(step: string | null, argument: string): Sampled[] | undefined {
  const { data: trial, isPending } = useTrial(step);
  return isPending ? undefined : (trial?.arguments.find(({ name }) => name === argument)?.columns ?? NONE);
}

/** Nothing is asked while `step` or `column` is null. */
export function useColumnValues(
  step: string | null,
  table: TableAt,
  column: string | null,
): ColumnValues | undefined {
  const session = useSession();
  return useQuery<ColumnValues>({
    queryKey: [...useDataKey(), "values", step, table, column],
    queryFn: ({ signal }) =>
      inTurn(signal, () =>
        commands.draftValues(session.plan, session.work.plan, step ?? "", table, column ?? ""),
      ),
    enabled: step !== null && column !== null,
    ...FOLLOWING,
    placeholderData: (last, query) => (query?.queryKey.at(-1) === column ? last : undefined),
  }).data;
}
