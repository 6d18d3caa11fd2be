export { ImportButton, ImportHost } from "./ImportHost";
export { PlanFileItems } from "./PlanFile";
export { ProblemWords } from "./Problems";
export { askForPlan, fileName, preview, previewFiles } from "./state";
