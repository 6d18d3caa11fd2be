/** Keeps the session told of the columns that are not there, each with its one-click fix. */
import { useEffect, useState } from "react";
import type { ColumnFix, MissingColumn } from "../../../bindings";
import { useMissingColumns } from "../../plan/columns";
import type { Finding } from "../../plan/findings";
import { isRecord } from "../../plan/schema";
import { changeStep } from "../model/tree";
import { type Session, useEditor, useSession } from "../session";

/** The whole plan is tried for this, so it waits for a pause in the typing. */
const PAUSE_MS = 150;

/** Nothing changes if what stands there has been edited since. */
function fixed<T>(whole: T, [key, ...rest]: string[], fix: ColumnFix): T {
  if (key === undefined)
    return JSON.stringify(whole ?? null) === JSON.stringify(fix.was) ? (fix.now as T) : whole;
  if (Array.isArray(whole))
    return whole.map((it: unknown, at) => (String(at) === key ? fixed(it, rest, fix) : it)) as T;
  if (!isRecord(whole)) return whole;
  const next = fixed(whole[key], rest, fix);
  return next === whole[key] ? whole : { ...whole, [key]: next };
}

function findingOf(session: Session, { problem, fix }: MissingColumn): Finding {
  if (!fix) return problem;
  const apply = () =>
    session.edit((plan) => changeStep(plan, problem.step ?? "", (step) => fixed(step, fix.path, fix)));
  return { ...problem, hint: "", fix: { label: `Use “${fix.nearest}”`, apply } };
}

export function ColumnWatch() {
  const session = useSession();
  const edition = useEditor((state) => state.edition);
  const [rested, setRested] = useState(edition);
  useEffect(() => {
    const timer = setTimeout(() => setRested(edition), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [edition]);
  const missing = useMissingColumns(session.plan, `draft ${rested}`, () => session.work.plan);
  useEffect(() => {
    session.store.setState({ missing: missing.map((it) => findingOf(session, it)) });
  }, [session, missing]);
  return null;
}
