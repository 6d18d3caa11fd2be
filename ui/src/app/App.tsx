import { useEffect, useReducer, useRef } from "react";
import { ApprovalHost } from "../features/signing";
import { Recovery } from "../features/maintenance";
import { ImportHost } from "../features/import";
import { ReadInboxAhead } from "../features/inbox";
import { KeyDialog, useSetup } from "../features/identity";
import { Palette } from "../features/palette";
import { PlannerHost, showPlanner } from "../features/planner";
import { CloseGuard } from "../features/runs";
import { TeamHost } from "../features/team";
import { Toasts } from "../kit";
import css from "./App.module.css";
import { Fault, PageBoundary, PartBoundary } from "./Fault";
import { useRoute } from "../shell/router";
import { Screen } from "./Screen";
import { Sidebar } from "./Sidebar";

const Imports = () => <ImportHost onPlan={(goal) => showPlanner({ request: { goal } })} />;
const HOSTS = [Imports, Palette, PlannerHost, ApprovalHost, TeamHost, KeyDialog, CloseGuard];

export function App() {
  const setup = useSetup();
  const route = useRoute();
  const [isRead, markRead] = useReducer(() => true, false);
  const main = useRef<HTMLElement>(null);
  // What had the focus has gone with the last page, so the keyboard goes on from the new one.
  useEffect(() => {
    if (document.activeElement === document.body) main.current?.focus();
  }, [route.page]);
  if (setup.isPending || !isRead) return <ReadInboxAhead onRead={markRead} />;
  if (setup.isLoadingError)
    return (
      <main>
        <Fault title="Countersign cannot open its data" error={setup.error}>
          <Recovery error={setup.error} />
        </Fault>
      </main>
    );
  return (
    <div className={css.app}>
      <PartBoundary>
        <Sidebar />
      </PartBoundary>
      <main ref={main} className={css.main} tabIndex={-1}>
        <PageBoundary key={route.page}>
          <Screen route={route} />
        </PageBoundary>
      </main>
      {HOSTS.map((Host, at) => (
        <PartBoundary key={at}>
          <Host />
        </PartBoundary>
      ))}
      <Toasts />
    </div>
  );
}
