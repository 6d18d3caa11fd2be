export { AskButton } from "./Ask";
export { HowItWasPlanned, PlannerNotices } from "./OnAPlan";
export { PlannerHost } from "./PlannerHost";
export { PlanningsUnderWay } from "./Plannings";
export { planFromGoal, show as showPlanner } from "./state";
