export { ImportButton, ImportHost } from "./ImportHost";
export { PlanFileItems } from "./PlanFile";
export { ProblemWords } from "./Problems";
export { bringIn, planFromSpreadsheet, TABLE_FILTERS } from "./spreadsheets";
export { fileName, preview, previewFiles } from "./state";
