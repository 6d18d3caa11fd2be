import { create } from "zustand";

export const useSubject = create<{ schedule: string | null }>(() => ({ schedule: null }));
export const closeSigning = () => useSubject.setState({ schedule: null });

/** The dialog shows on the Schedules page. */
export function openSigning(schedule: string) {
  useSubject.setState({ schedule });
}
