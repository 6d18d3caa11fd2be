export { ApprovalHost, openApproval } from "./ApprovalDialog";
export { PlanActions } from "./PlanActions";
export { PlanStanding } from "./PlanStanding";
export { WithdrawButton } from "./WithdrawButton";
