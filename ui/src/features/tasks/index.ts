export { TaskWarnings } from "./PlanPreview";
export { useTaskOfPlan } from "./queries";
export { RemoteAgents } from "./RemoteAgents";
export { PeerAndPhase, TasksUnderWay } from "./TaskList";
