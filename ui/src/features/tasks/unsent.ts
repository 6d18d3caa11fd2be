import { create } from "zustand";
import type { TaskView } from "../../bindings";

const useAll = create<Record<string, unknown>>(() => ({}));

/** What is being entered for the current question. It outlives the page, so looking something up loses nothing. */
export function useUnsent<T>(view: TaskView, first: T) {
  const key = `${view.task} ${view.asked_in}`;
  const value = useAll((all) => all[key] as T | undefined) ?? first;
  return [value, (next: T) => useAll.setState({ [key]: next })] as const;
}
