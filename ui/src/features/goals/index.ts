export { GoalOfPlan, useWaitingGoals, WaitingGoals } from "./WaitingGoals";
