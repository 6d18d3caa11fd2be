import { useQuery } from "@tanstack/react-query";
import { commands, type EffectTable } from "../../bindings";
import { ErrorNotice, LongList, reveal, Stack } from "../../kit";
import { Effect, Origins, type Showing } from "./Effect";
import css from "./effects.module.css";
import { EVERY_ROW } from "./tabs";

/** The steps that do one thing each, the weightiest first, so that none of those is below the fold. */
export function SingleEffects({ tables, ...showing }: Showing & { tables: EffectTable[] }) {
  const { concerns, totals } = showing.summary;
  const place = ({ step, failing, deed }: EffectTable) =>
    failing > 0
      ? -2
      : concerns.some((it) => it.step === step)
        ? -1
        : totals.findIndex((it) => it.deed === deed);
  const inOrder = [...tables].sort((a, b) => place(a) - place(b));
  return (
    <div className={css.singles} tabIndex={0} role="group" aria-label="Each action">
      <LongList label="What it does" items={inOrder}>
        {(table) => <Single key={table.step} table={table} {...showing} />}
      </LongList>
    </div>
  );
}

function Single({ table, ...showing }: Showing & { table: EffectTable }) {
  const { outcome } = showing.summary;
  const { data, error } = useQuery({
    queryKey: ["effect", outcome, table.step],
    queryFn: () => commands.outcomeRows(outcome, { ...EVERY_ROW, step: table.step, limit: 1 }),
    gcTime: 0,
  });
  const row = data?.rows[0];
  // That a value of one call is typed in the plan goes without saying.
  const columns = table.columns.filter(({ origins }) => origins.some(({ kind }) => kind !== "typed"));
  return (
    <li className={css.single}>
      <p className="muted small">
        Step {table.number}
        <br />
        {reveal(table.title)}
      </p>
      <Stack gap={2}>
        <ErrorNotice error={error} />
        {row && <Effect table={table} row={row} {...showing} />}
        <Origins table={{ ...table, columns }} />
      </Stack>
    </li>
  );
}
