export { EditorPage } from "./EditorPage";
export { NewPlanMenu } from "./NewPlan";
