export { DismissButton } from "./Again";
export { CallsOfPlan } from "./AgentCalls";
export { CloseGuard } from "./CloseGuard";
export { PracticeNotice } from "./PracticeNotice";
export { useRunningCount, useRuns } from "./queries";
export { RunRow } from "./RunRow";
export { useStopEverything } from "./stopEverything";
