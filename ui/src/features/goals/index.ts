export { GoalsPage } from "./GoalsPage";
export { GoalOfPlan, useWaitingGoals, WaitingGoals } from "./WaitingGoals";
