export { NewPlanMenu } from "./NewPlan";
export function EditorPage({ route }: { route: { plan: string } }) {
  return route.plan;
}
