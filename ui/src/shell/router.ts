import { create } from "zustand";
import type { StepAnswer } from "../bindings";

export type Route =
  | { page: "inbox" }
  | { page: "plans" }
  | { page: "plan"; plan: string; view?: "read" | "graph" | "changes"; version?: number; step?: string }
  | {
      page: "editor";
      plan: string;
      step?: string;
      view?: "document" | "graph" | "source";
      /** To give to the step as the editor opens. */
      answer?: StepAnswer;
    }
  | { page: "runs" }
  | { page: "run"; run: string }
  | { page: "step"; errand: string }
  | { page: "approvals" }
  | { page: "goals"; goal?: string }
  | { page: "schedules"; schedule?: string }
  | { page: "task"; task: string }
  | {
      page: "settings";
      section?: "general" | "connections" | "folders" | "agents" | "people" | "telling" | "policy" | "data";
    };

export type RouteOf<Page extends Route["page"]> = Extract<Route, { page: Page }>;

function current() {
  return (history.state as Route | null) ?? { page: "inbox" as const };
}

export const useRoute = create<Route>(current);

addEventListener("popstate", () => useRoute.setState(current(), true));

/** `replace` leaves no entry to go back to. */
export function navigate(route: Route, { replace = false } = {}) {
  useRoute.setState(route, true);
  try {
    history[replace ? "replaceState" : "pushState"](route, "");
  } catch {
    // WebKit allows only so many entries in ten seconds. The page is shown all the same.
  }
}
