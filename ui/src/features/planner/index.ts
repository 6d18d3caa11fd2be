export { AskButton } from "./Ask";
export { PlannerHost } from "./PlannerHost";
export { HowItWasPlanned, PlannerNotices, UnfinishedPlannings } from "./Plannings";
export { planFromGoal, useStalledPlannings } from "./state";
