export { CloseGuard } from "./CloseGuard";
export { useRuns, useRunningCount } from "./queries";
export { RunRow } from "./RunRow";
export { useStopEverything } from "./stopEverything";
