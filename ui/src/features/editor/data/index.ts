/** The person's own data, for the editor's fields: what the draft's reads give now, and files to read. */
export type {
  ColumnValue,
  ColumnValues,
  Sampled as Shape,
  SampledKind as ShapeKind,
  TableAt,
} from "../../../bindings";
export { useSheets, usePickFile } from "./files";
export { type Earlier, useColumns, useColumnValues, useEarlier } from "./trial";
