export function PlanPage({ route }: { route: { plan: string } }) {
  return route.plan;
}
