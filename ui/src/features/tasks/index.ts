export { TaskWarnings } from "./PlanPreview";
export { useTaskOfPlan, useWaitingTasks } from "./queries";
export { RemoteAgents } from "./RemoteAgents";
export { WaitingTasks } from "./WaitingTasks";
