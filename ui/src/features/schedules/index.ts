export { ScheduleAnswers } from "./AttentionButtons";
export { PlanSchedules } from "./PlanSchedules";
export { ScheduleDialog } from "./ScheduleDialog";
export { TimingPicker } from "./TimingPicker";
