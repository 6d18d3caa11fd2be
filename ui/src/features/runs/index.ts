export { CloseGuard } from "./CloseGuard";
export { useRuns, useRunningCount } from "./queries";
export { RunPage } from "./RunPage";
export { RunRow, RunsPage } from "./RunsPage";
export { useStopEverything } from "./stopEverything";
