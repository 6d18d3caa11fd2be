import { EditorPage } from "../features/editor";
import { InboxPage } from "../features/inbox";
import { PlanPage } from "../features/plan";
import { PlansPage } from "../features/plans";
import { RunPage, RunsPage } from "../features/runs";
import { SettingsPage } from "../features/settings";
import { GoalsPage } from "../features/goals";
import { SchedulesPage } from "../features/schedules";
import { TaskPage } from "../features/tasks";
import { ApprovalsPage } from "../features/team";
import type { Route } from "./router";

export function Screen({ route }: { route: Route }) {
  switch (route.page) {
    case "inbox":
      return <InboxPage />;
    case "plans":
      return <PlansPage />;
    case "plan":
      return <PlanPage key={route.plan} route={route} />;
    case "editor":
      return <EditorPage key={route.plan} route={route} />;
    case "runs":
      return <RunsPage />;
    case "run":
      return <RunPage key={route.run} run={route.run} />;
    case "approvals":
      return <ApprovalsPage />;
    case "goals":
      return <GoalsPage route={route} />;
    case "schedules":
      return <SchedulesPage route={route} />;
    case "task":
      return <TaskPage key={route.task} route={route} />;
    case "settings":
      return <SettingsPage route={route} />;
  }
}
