import { EditorPage } from "../features/editor";
import { InboxPage } from "../features/inbox";
import { PlanPage } from "../features/plan";
import { PlansPage } from "../features/plans";
import { RunPage, RunsPage } from "../features/runs";
import { SettingsPage } from "../features/settings";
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
    case "settings":
      return <SettingsPage route={route} />;
  }
}
