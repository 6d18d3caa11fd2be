import { useWaitingFiles } from "../folders";
import { useWaitingGoals } from "../goals";
import { useStalledPlannings } from "../planner";
import { useOpenForms } from "../questions";
import { useWaitingSchedules } from "../schedules";
import { useWaitingTasks } from "../tasks";
import { useWaitingRemote } from "../team";
import { useInbox } from "./queries";

/** How many rows the inbox has. */
export function useWaitingCount() {
  const counts = [
    useInbox().data?.length,
    useOpenForms().data?.length,
    useWaitingFiles().length,
    useStalledPlannings(),
    useWaitingGoals(),
    useWaitingSchedules(),
    useWaitingTasks(),
    useWaitingRemote(),
  ];
  return counts.reduce<number>((sum, count) => sum + (count ?? 0), 0);
}
