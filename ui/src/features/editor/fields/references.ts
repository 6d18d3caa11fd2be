/** Where in a plan a field stands, which decides the values that it can use. */
import { createContext, use } from "react";
import { outlineOf } from "../../plan/outline";
import { useTools } from "../../plan/queries";
import { type Names, namesOf } from "../../plan/words";
import type { Finding } from "../../plan/findings";
import { usePlan } from "../session";

export interface Scope {
  /** The step that the fields belong to. Without one, every step's result can be used. */
  step: string | null;
  /** A check and an undo come after the step, and can use its own result. */
  afterwards: boolean;
  /** The list of a repeated step comes before its items. */
  withoutItem?: boolean;
  /** A verification's rule can use what its tool gave. */
  evidence?: boolean;
  /** A formula for a column can use the row, and the columns that are worked out above it. */
  row?: { added: string[] };
  /** The call whose arguments the fields are. Only the step's own has been tried on the person's data. */
  call?: { args: Record<string, unknown>; isOwn: boolean; canRepeat: boolean };
  /** Tells the number fields of two formulas apart. */
  formula?: string;
  problems: Finding[];
}

export const ScopeContext = createContext<Scope>({ step: null, afterwards: false, problems: [] });

export function useNames(): Names {
  const outline = usePlan(outlineOf);
  const [tools, step] = [useTools(), outline.byId.get(use(ScopeContext).step ?? "")?.step];
  return step ? namesOf(step, outline, tools) : { outline, tools };
}
