import type { RouteOf } from "../../app/router";

export const TaskPage: (props: { route: RouteOf<"task"> }) => null = () => null;
export const WaitingTasks = () => null;
export const useWaitingTasks = () => 0;
export const RemoteAgents = () => null;
