export { TaskWarnings } from "./PlanPreview";
export { useTaskOfPlan, useWaitingTasks } from "./queries";
export { RemoteAgents } from "./RemoteAgents";
export { TaskPage } from "./TaskPage";
export { WaitingTasks } from "./WaitingTasks";
