import { type Query, QueryClient } from "@tanstack/react-query";
import { events, type Topic } from "../bindings";

/** The backend is on this computer: being offline stops nothing, and asking twice gives the same answer. */
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { networkMode: "always", retry: false, refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
});

/** For a `staleTime`: parts of the window that appear together then share one reading. A change still ends it. */
export const A_MOMENT = 1_000;

/** A query's key starts with a topic, or a list of them. It is read again when any process changes one. */
export function followChanges() {
  const changed = new Set<Topic>();
  let reading = false;

  async function readAgain() {
    // One round at a time, so that a busy run cannot cancel the same read for ever.
    for (reading = true; changed.size > 0;) {
      const topics = new Set<unknown>(changed);
      changed.clear();
      const predicate = ({ queryKey }: Query) => [queryKey[0]].flat().some((topic) => topics.has(topic));
      // A read that is under way may have begun before the change.
      await queryClient.cancelQueries({ predicate });
      await queryClient.invalidateQueries({ predicate });
    }
    reading = false;
  }

  return events.changed.listen(({ payload }) => {
    payload.forEach((topic) => changed.add(topic));
    if (!reading) void readAgain();
  });
}
