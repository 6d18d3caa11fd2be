import { Sparkles } from "lucide-react";
import { useEffect } from "react";
import { commands } from "../../bindings";
import { onDemand } from "../../kit";
import { useCommands } from "../palette";
import { planFromGoal, usePlannerDialog, usePlannings } from "./state";

const RequestDialog = onDemand(async () => (await import("./RequestDialog")).RequestDialog);
const ProgressDialog = onDemand(async () => (await import("./ProgressDialog")).ProgressDialog);

/** The planner's dialogs. It also takes up each planning whose questions have been answered. */
export function PlannerHost() {
  const { shown } = usePlannerDialog();
  const answered = usePlannings(null).find(
    ({ state, request }) => state === "answered" && request.strategy?.use !== "custom",
  );
  const [planning, round] = [answered?.planning, answered?.forms.length];
  useEffect(() => {
    // It is refused only if another process took it up first.
    if (planning) commands.resumePlanning(planning).catch(() => null);
  }, [planning, round]);
  useCommands([
    { id: "plan.goal", title: "New plan from a goal", icon: Sparkles, everywhere: true, run: planFromGoal },
  ]);
  if (!shown) return null;
  return "request" in shown ? (
    <RequestDialog initial={shown.request} />
  ) : (
    <ProgressDialog key={shown.planning} id={shown.planning} />
  );
}
