export { DEFAULT_CHOICES, workSteps } from "./choices";
export { asTyped, InputFields } from "./InputFields";
export { PlanActions } from "./PlanActions";
export { PlanStatus } from "./PlanStatus";
export { askToSign, openApproval, openApprovalAgain } from "./subject";
export { WithdrawButton } from "./WithdrawButton";
