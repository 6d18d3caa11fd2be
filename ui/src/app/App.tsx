import { ApprovalHost } from "../features/approval";
import { ImportHost } from "../features/import";
import { KeyDialog, useSetup } from "../features/identity";
import { Palette } from "../features/palette";
import { CloseGuard } from "../features/runs";
import { Toasts } from "../kit";
import css from "./App.module.css";
import { Boundary, Fault } from "./Fault";
import { useRoute } from "./router";
import { Screen } from "./Screen";
import { Sidebar } from "./Sidebar";

export function App() {
  const setup = useSetup();
  const route = useRoute();
  if (setup.isPending) return null;
  if (setup.isLoadingError)
    return (
      <main>
        <Fault title="Countersign cannot open its data" error={setup.error} />
      </main>
    );
  return (
    <div className={css.app}>
      <Sidebar />
      <main className={css.main}>
        <Boundary key={route.page}>
          <Screen route={route} />
        </Boundary>
      </main>
      <ImportHost />
      <Palette />
      <ApprovalHost />
      <KeyDialog />
      <CloseGuard />
      <Toasts />
    </div>
  );
}
