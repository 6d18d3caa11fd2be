import type { Code, Error as DeskError } from "../bindings";

/** Where in the window to do what an error's own hint says. The backend names no door. */
const PLACES: Partial<Record<Code, string>> = {
  already_set_up: "It is under Settings → General.",
  altered: "Settings → General has the check-up, and Settings → Data the backups.",
  database_damaged: "They are under Settings → Data.",
  key_ended: "Keys are under Settings → People.",
  model_not_read_only: "It is under Settings → Connections.",
  no_planner: "It is under Settings → General.",
  not_in_team: "It is under Settings → People.",
  signed_out: "It is under Settings → Connections.",
  unknown_agent: "Agents are under Settings → Agents.",
  unknown_connection: "It is under Settings → Connections.",
};

/** The person closed a dialog that an action needed. It is no failure, and is never shown. */
export class Cancelled extends Error {}

/** Whether the backend threw this. */
export function isDeskError(error: unknown): error is DeskError {
  return typeof error === "object" && error !== null && "code" in error && "hint" in error;
}

/** What happened and what to do, for anything that was thrown. */
export function explain(error: unknown): { message: string; hint: string } {
  if (isDeskError(error)) {
    return { ...error, hint: [error.hint, PLACES[error.code]].filter(Boolean).join(" ") };
  }
  const cause = error instanceof Error ? error.message : String(error);
  return {
    message: `Something went wrong: ${cause}`,
    hint: "Try again. If it keeps happening, restart Countersign.",
  };
}
