import type { RouteOf } from "../../app/router";

export const SchedulesPage: (props: { route: RouteOf<"schedules"> }) => null = () => null;
export const WaitingSchedules = () => null;
export const useWaitingSchedules = () => 0;
