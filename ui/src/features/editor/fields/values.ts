/** What the fields for a value share. */
import { type Schema, typesOf } from "../../plan/schema";

export const TYPES = {
  string: "Text",
  number: "Number",
  boolean: "Yes or no",
  array: "List",
  object: "Named values",
};
export type ValueType = keyof typeof TYPES;
const EMPTY: Record<ValueType, unknown> = { string: "", number: 0, boolean: false, array: [], object: {} };

export interface ValueProps<Value = unknown> {
  label: string;
  /** As problems name it: `with.headers.accept`. */
  field: string;
  schema: Schema;
  /** The schema that references point into. */
  root: unknown;
  value: Value;
  /** `undefined` leaves the value out. `field` is given while typing. */
  onChange: (value: unknown, field?: string) => void;
}

export type Fields = Record<string, unknown>;

export function allowedBy(schema: Schema): ValueType[] {
  const types = typesOf(schema).map((type) => (type === "integer" ? "number" : type));
  const all = Object.keys(TYPES) as ValueType[];
  const allowed = all.filter((kind) => types.includes(kind));
  return allowed.length > 0 ? allowed : schema.properties ? ["object"] : all;
}

export function typeOf(value: unknown): ValueType | undefined {
  const type = Array.isArray(value) ? "array" : typeof value;
  return value !== null && type in TYPES ? (type as ValueType) : undefined;
}

export function emptyValue(schema: Schema): unknown {
  return schema.default ?? schema.enum?.[0] ?? EMPTY[allowedBy(schema)[0] ?? "string"];
}

export function converted(value: unknown, type: ValueType): unknown {
  if (type === "array" && typeof value === "string" && value) return [value];
  if (type === "string" && typeof value === "number") return String(value);
  if (type !== "number" || typeof value !== "string") return EMPTY[type];
  // Other text is typed again, and read then. A 0 in its place would pass unnoticed.
  return /^-?\d{1,15}(\.\d{1,2})?$/.test(value) ? Number(value) : value.includes("{{") ? value : "";
}

export function isBlank(value: unknown): boolean {
  return value === undefined || value === "" || (Array.isArray(value) && value.length === 0);
}

/** A text in which nothing is filled in. */
export function isPlain(value: unknown): value is string {
  return typeof value === "string" && !/\{[{%]/.test(value);
}

/** The plain names that a value lists, if it is no more than that. */
export function namesIn(value: unknown): string[] | undefined {
  const names = isBlank(value) ? [] : [value].flat();
  return names.every(isPlain) ? names : undefined;
}

export function without(fields: Fields, ...names: string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));
}
