export * from "./choices";
export { asTyped, InputControl, InputFields } from "./InputFields";
export { PlanActions } from "./PlanActions";
export { PlanStatus } from "./PlanStatus";
export { type Typed, useStartRun } from "./queries";
export * from "./subject";
export { WithdrawButton } from "./WithdrawButton";
