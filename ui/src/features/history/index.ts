export { History } from "./History";
export { RunTabs } from "./RunTabs";
export { showRuns, useShownQuery } from "./state";
