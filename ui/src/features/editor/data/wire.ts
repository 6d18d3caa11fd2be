import { invoke } from "@tauri-apps/api/core";
import type { Plan } from "../../../bindings";

/** A `table` is a list of rows, and a `list` one of single values. */
export type ShapeKind = "blank" | "yes_no" | "number" | "date" | "text" | "list" | "record" | "table";

/** A result, an item or a column, as it is now. */
export interface Shape {
  name: string;
  kind: ShapeKind;
  /** A few different values, as text. */
  samples: string[];
  /** How many rows or entries a table or a list has. */
  count: number | null;
  /** The columns of a table, or the named values of a record. */
  columns: Shape[];
}

/** A table that a step can see. The argument may also be a file's path, such as `path`. */
export type TableAt =
  { of: "argument"; name: string } | { of: "items" } | { of: "result"; step: string; name: string };

export interface ColumnValue {
  /** As a plan writes it. */
  value: unknown;
  text: string;
  count: number;
}

export interface ColumnValues {
  /** The most frequent first. */
  values: ColumnValue[];
  /** How many rarer ones are left off. */
  more: number;
}

interface StepTrial {
  earlier: { step: string; results: Shape[] }[];
  item: Shape | null;
  arguments: Shape[];
}

export const wire = {
  tryDraft: (plan: string, content: Plan, step: string | null) =>
    invoke<StepTrial>("try_draft", { plan, content, step }),
  draftValues: (plan: string, content: Plan, step: string, table: TableAt, column: string) =>
    invoke<ColumnValues>("draft_values", { plan, content, step, table, column }),
  sheetsOf: (plan: string, path: string) => invoke<string[]>("sheets_of", { plan, path }),
  placeFile: (plan: string | null, file: string) =>
    invoke<{ path: string | null; folder: string; parent: string; name: string }>("place_file", {
      plan,
      file,
    }),
  copyFileIn: (plan: string | null, file: string) => invoke<string>("copy_file_in", { plan, file }),
};
