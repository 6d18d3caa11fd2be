import { InboxPage, InboxSection, useInbox } from "../features/inbox";
import { PlansPage } from "../features/plans/PlansPage";
import { ApprovalsPage } from "../features/team/ApprovalsPage";
import { onDemand } from "../kit";
import type { Route } from "../shell/router";

const EditorPage = onDemand(async () => (await import("../features/editor/EditorPage")).EditorPage);
const GoalsPage = onDemand(async () => (await import("../features/goals/GoalsPage")).GoalsPage);
const OwnStepPage = onDemand(async () => (await import("../features/runs/OwnStepPage")).OwnStepPage);
const PlanPage = onDemand(async () => (await import("../features/plans/PlanPage")).PlanPage);
const RunPage = onDemand(async () => (await import("../features/runs/RunPage")).RunPage);
const RunsPage = onDemand(async () => (await import("../features/runs/RunsPage")).RunsPage);
const SchedulesPage = onDemand(
  async () => (await import("../features/schedules/SchedulesPage")).SchedulesPage,
);
const SettingsPage = onDemand(async () => (await import("../features/settings/SettingsPage")).SettingsPage);
const TaskPage = onDemand(async () => (await import("../features/tasks/TaskPage")).TaskPage);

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
      return <RunsPage problems={<InboxSection title="Problems" />} />;
    case "run":
      return <RunPage key={route.run} run={route.run} />;
    case "step":
      return <OwnStepPage key={route.errand} errand={route.errand} />;
    case "approvals":
      return <Approvals />;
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

function Approvals() {
  const title = "From your team";
  return (
    <ApprovalsPage waiting={useInbox(title).length}>
      <InboxSection title="Reminders" />
      <InboxSection title={title} />
    </ApprovalsPage>
  );
}
