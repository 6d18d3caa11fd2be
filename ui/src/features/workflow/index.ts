export { AgainButton, DismissButton, RetryButton, RetryNotice } from "./Again";
export { BatchTables, leftOutOf } from "./BatchTables";
export { MomentContext, Packets } from "./Packets";
export { PracticeNotice } from "./PracticeNotice";
export { PacketProgress } from "./Progress";
export { Readiness } from "./Readiness";
export { ReplayButton } from "./Replay";
export { Report } from "./Report";
export { RunGraph } from "./RunGraph";
