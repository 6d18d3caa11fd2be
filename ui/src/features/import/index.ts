export { ImportButton, ImportHost } from "./ImportHost";
export { PlanFileItems } from "./PlanFile";
export { ProblemWords } from "./Problems";
export { fileName, preview, previewFiles } from "./state";
