export { GoalOfPlan } from "./GoalOfPlan";
