export { ChangesSummary } from "./ChangesSummary";
export { ChangesView } from "./ChangesView";
export { useExportPage } from "./export";
export { useChangesSince, useMarkReviewed } from "./queries";
