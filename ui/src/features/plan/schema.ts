/** As much of JSON Schema as forms and labels need. Tools of other makers may send any of it. */
import { humanize } from "../../kit";

export interface Schema {
  type?: string | string[];
  format?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  examples?: unknown[];
  properties?: Record<string, unknown>;
  required?: string[];
  additionalProperties?: unknown;
  propertyNames?: unknown;
  items?: unknown;
  anyOf?: unknown[];
  oneOf?: unknown[];
  $ref?: string;
  "x-multiline"?: boolean;
  /** Nothing may be filled into it, as with SQL. */
  "x-literal"?: boolean;
  "x-connection"?: string;
  /** It names a column of the table in this argument, or of the file. */
  "x-column"?: string;
  /** It names a sheet of the file in this argument. */
  "x-sheet"?: string;
  "x-file"?: "file" | "new file" | "table" | "new table";
  "x-currency"?: boolean;
  "x-table"?: boolean;
  /** An expression over `row`. */
  "x-formula"?: boolean;
  /** Though optional, it is on show from the start, or once the argument of this name is set. */
  "x-usual"?: boolean | string;
  /** Of the types that it allows, the one that its form starts with. */
  "x-usual-type"?: string;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function pointedAt(root: unknown, reference: string): unknown {
  return reference
    .split("/")
    .slice(1)
    .reduce((at, key) => (isRecord(at) ? at[key] : undefined), root);
}

/** Follows a reference into `root`, and takes "this or null" as "this". */
export function schemaOf(value: unknown, root: unknown = value): Schema {
  const resolved = (part: unknown): Schema => {
    const own: Schema = isRecord(part) ? part : {};
    const target = own.$ref ? pointedAt(root, own.$ref) : undefined;
    return isRecord(target) ? { ...target, ...own } : own;
  };
  const schema = resolved(value);
  const choices = (schema.anyOf ?? schema.oneOf ?? [])
    .map(resolved)
    .filter((choice) => choice.type !== "null");
  if (choices.length === 1) return { ...choices[0], ...schema };
  return choices.length > 1 && choices.every((it) => it.type)
    ? { type: choices.flatMap(typesOf), ...schema }
    : schema;
}

export function typesOf(schema: Schema): string[] {
  return [schema.type ?? []].flat().filter((type) => type !== "null");
}

export function propertiesOf(schema: Schema, root: unknown): [string, Schema][] {
  return Object.entries(schema.properties ?? {}).map(([name, property]) => [name, schemaOf(property, root)]);
}

export function titleOf(name: string, schema: Schema | undefined): string {
  return schema?.title ?? humanize(name);
}

/** The schema at a path of keys and list positions. */
export function schemaAt(root: unknown, path: string[]): Schema {
  return path.reduce((at, key) => schemaOf(at.properties?.[key] ?? at.items, root), schemaOf(root));
}
