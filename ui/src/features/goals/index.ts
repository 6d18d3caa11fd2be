import type { RouteOf } from "../../app/router";

export const GoalsPage: (props: { route: RouteOf<"goals"> }) => null = () => null;
export const WaitingGoals = () => null;
export const useWaitingGoals = () => 0;
