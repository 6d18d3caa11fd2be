export { amountInWords } from "./amounts";
export { type Accepting, useAccepting } from "./Concerns";
export { OutcomeScreen, type OtherTab } from "./OutcomeScreen";
export { PreviewView } from "./Preview";
export { SignedOutcome } from "./SignedOutcome";
export { useWorkOut, type WorkingOut } from "./useWorkOut";
export { WorkStatus } from "./WorkStatus";
