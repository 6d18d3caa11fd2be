/** The person's own data, for the editor's fields: what the draft's reads give now, and files to read. */
export { useSheets, usePickFile } from "./files";
export { type Earlier, useColumns, useColumnValues, useEarlier } from "./trial";
export type { ColumnValue, ColumnValues, Shape, ShapeKind, TableAt } from "./wire";
