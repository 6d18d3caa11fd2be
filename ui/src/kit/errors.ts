import type { Error as DeskError } from "../bindings";

/** The person closed a dialog that an action needed. It is no failure, and is never shown. */
export class Cancelled extends Error {}

/** Whether the backend threw this. */
export function isDeskError(error: unknown): error is DeskError {
  return typeof error === "object" && error !== null && "code" in error && "hint" in error;
}

/** What happened and what to do, for anything that was thrown. */
export function explain(error: unknown): { message: string; hint: string } {
  if (isDeskError(error)) return error;
  const cause = error instanceof Error ? error.message : String(error);
  return {
    message: `Something went wrong: ${cause}`,
    hint: "Try again. If it keeps happening, restart Countersign.",
  };
}
