export { AskButton } from "./Ask";
export { HowItWasPlanned, PlannerNotices } from "./OnAPlan";
export { PlannerHost } from "./PlannerHost";
export { UnfinishedPlannings } from "./Plannings";
export { planFromGoal, useStalledPlannings } from "./state";
