export { NewPlanMenu } from "./NewPlan";
