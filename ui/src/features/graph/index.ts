export { PlanGraph } from "./PlanGraph";
export { type EdgeMark, type GraphEditing, type Mark, type Positions } from "./types";
