export { amountInWords } from "./amounts";
export { type Accepting, useAccepting } from "./Concerns";
export { Grid, type GridColumn, widthFor } from "./Grid";
export { OutcomeScreen, type OtherTab } from "./OutcomeScreen";
export { PreviewView } from "./Preview";
export { SignedOutcome } from "./SignedOutcome";
export { usePages } from "./usePages";
export { useWorkOut, type WorkingOut } from "./useWorkOut";
export { WorkStatus } from "./WorkStatus";
