export function PlanActions({ view }: { view: { plan: string } }) {
  return view.plan && null;
}
export const PlanStanding = PlanActions;
