import { keepPreviousData, useQueries, useQuery } from "@tanstack/react-query";
import { useCallback, useEffect, useState } from "react";

const PAGE = 200;
/** Dragging the scroll bar passes hundreds of pages, and only the one where it rests is wanted. */
const RESTING_MS = 50;
const KEPT_MS = 10_000;

/** A list that never crosses over whole: its first page, and those that are in sight. */
export function usePages<Page extends { rows: unknown[] }>(
  key: unknown[],
  read: (offset: number, limit: number) => Promise<Page>,
) {
  const [inSight, setInSight] = useState("0 0");
  const [rested, setRested] = useState(inSight);
  useEffect(() => {
    const timer = setTimeout(() => setRested(inSight), RESTING_MS);
    return () => clearTimeout(timer);
  }, [inSight]);

  const options = (page: number) => ({
    queryKey: ["page", ...key, page],
    queryFn: () => read(page * PAGE, PAGE),
    staleTime: Infinity,
    gcTime: KEPT_MS,
    structuralSharing: false,
  });
  const first = useQuery({ ...options(0), placeholderData: keepPreviousData });
  const numbers = [...new Set(rested.split(" ").map(Number))].filter((page) => page > 0);
  const others = useQueries({ queries: numbers.map(options) });
  return {
    first: first.data,
    /** `first` is still that of the key before. */
    isStale: first.isPlaceholderData,
    error: first.error ?? others.find((it) => it.error)?.error,
    rowAt: (index: number): Page["rows"][number] | undefined => {
      const number = Math.floor(index / PAGE);
      return (number === 0 ? first : others[numbers.indexOf(number)])?.data?.rows[index % PAGE];
    },
    onRange: useCallback((from: number, to: number) => {
      setInSight(`${Math.floor(from / PAGE)} ${Math.floor(to / PAGE)}`);
    }, []),
  };
}
