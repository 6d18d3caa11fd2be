export function NewPlanMenu() {
  return null;
}
export function EditorPage({ route }: { route: { plan: string } }) {
  return route.plan;
}
