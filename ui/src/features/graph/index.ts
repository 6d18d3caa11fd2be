export { PlanGraph } from "./PlanGraph";
export type { EdgeMark, GraphEditing, Link, Mark, Positions } from "./types";
