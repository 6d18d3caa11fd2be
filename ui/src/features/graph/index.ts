export { PlanGraph } from "./PlanGraph";
export type { EdgeMark, GraphEditing, Mark, Positions } from "./types";
