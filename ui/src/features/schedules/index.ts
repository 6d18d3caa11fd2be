export { PlanSchedules } from "./PlanSchedules";
export { useWaitingSchedules } from "./queries";
export { ScheduleDialog } from "./ScheduleDialog";
export { TimingPicker } from "./TimingPicker";
export { WaitingSchedules } from "./WaitingSchedules";
