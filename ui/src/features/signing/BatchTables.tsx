import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { useState } from "react";
import { type Batch, type BatchRow, type BatchTable, type BatchTotal, commands } from "../../bindings";
import {
  Button,
  Checkbox,
  count,
  ErrorNotice,
  Notice,
  reveal,
  RiskBadge,
  Row,
  SearchInput,
  Spacer,
  Stack,
} from "../../kit";
import { Flag } from "./Part";
import css from "./BatchTables.module.css";

const AT_FIRST = 100;

/** The approver's own choices, by item: true to leave it out. */
export type Chosen = ReadonlyMap<number, boolean>;

const isOut = (row: BatchRow, chosen: Chosen) => chosen.get(row.packet) ?? row.left_out;

export function leftOutOf({ tables }: Batch, chosen: Chosen) {
  return tables.flatMap(({ rows }) => rows.filter((row) => isOut(row, chosen)).map((row) => row.packet));
}

function money({ amount, currency }: BatchTotal) {
  // Grouped as text, so that no digit is rounded.
  const [whole = "", fraction] = amount.replace("-", "").split(".");
  const digits = BigInt(whole).toLocaleString("en") + (fraction ? `.${fraction.padEnd(2, "0")}` : "");
  return `${amount.startsWith("-") ? "−" : ""}${digits} ${currency}`.trim();
}

export interface LeavingOut {
  chosen: Chosen;
  /** Without it, the items can only be read. */
  onChoose?: (chosen: Chosen) => void;
}

/** The real items that a run is about to act on. Each can be left out. */
export function BatchTables({ batch, ...choosing }: LeavingOut & { batch: Batch }) {
  const rows = batch.tables.flatMap((table) => table.rows);
  const included = rows.filter((row) => !isOut(row, choosing.chosen));
  const amounts = included.flatMap((row) => row.amount ?? []);
  const totals = useQuery({
    queryKey: ["total", amounts],
    queryFn: () => commands.addUp(amounts),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const unread = amounts.length > 0 ? included.length - amounts.length : 0;
  return (
    <Stack>
      {batch.tables.map((table) => (
        <Table key={table.number} table={table} {...choosing} />
      ))}
      {batch.notes?.map((note) => (
        <Notice key={note} tone="caution">
          {reveal(note)}
        </Notice>
      ))}
      <Row role="status">
        <span>
          {included.length.toLocaleString("en")} of {count(rows.length, "item")} will go ahead
          {included.length < rows.length && ". The run goes on without the others."}
        </span>
        <Spacer />
        {unread > 0 && <span className="muted">Not counting {count(unread, "item")} without an amount</span>}
        {Boolean(totals.data?.length) && (
          <span className={css.total}>Total {totals.data?.map(money).join(" and ")}</span>
        )}
      </Row>
      <ErrorNotice error={totals.error} />
    </Stack>
  );
}

function Table({
  table: { number, title, risk, columns, rows },
  chosen,
  onChoose,
}: LeavingOut & { table: BatchTable }) {
  const [search, setSearch] = useState("");
  const [most, setMost] = useState(AT_FIRST);
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const found = rows.filter((row) => {
    const text = [row.label, row.warning, ...row.cells].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const leaveOut = (some: BatchRow[], out: boolean) =>
    onChoose?.(new Map([...chosen, ...some.map((row) => [row.packet, out] as const)]));
  const allOut = found.every((row) => isOut(row, chosen));
  // An item is often named by one of its values, and then needs no column of its own.
  const isNamed = rows.some((row) => !row.cells.includes(row.label));
  const warned = rows.filter((row) => row.warning).length;
  return (
    <Stack gap={2}>
      <div>
        <Row>
          <h3>
            Step {number}: {reveal(title)}
          </h3>
          <RiskBadge risk={risk} />
        </Row>
        <p className="muted small">For the first item: {reveal(rows[0]?.sentence ?? "")}</p>
      </div>
      <Row>
        <SearchInput label="Search the items" value={search} onValue={setSearch} />
        {warned > 0 && (
          <Flag tone="serious" icon={TriangleAlert}>
            {count(warned, "item has", "items have")} a warning
          </Flag>
        )}
        <Spacer />
        <Button small disabled={found.length === 0 || !onChoose} onClick={() => leaveOut(found, !allOut)}>
          {allOut && found.length > 0 ? "Include" : "Leave out"}{" "}
          {words.length > 0 ? `the ${found.length} found` : "all"}
        </Button>
      </Row>
      <div className={css.frame}>
        <table className={css.table} aria-label={`Items of step ${number}`}>
          <thead>
            <tr>
              <th className={css.narrow}>
                <span className="sr-only">Include</span>
              </th>
              <th className={css.narrow}>No.</th>
              {isNamed && <th>Item</th>}
              {columns.map((column, at) => (
                <th key={at}>{reveal(column)}</th>
              ))}
              {warned > 0 && <th>Warning</th>}
            </tr>
          </thead>
          <tbody>
            {found.slice(0, most).map((row) => (
              <tr key={row.packet} className={isOut(row, chosen) ? css.out : undefined}>
                <td className={css.narrow}>
                  <Checkbox
                    label={`Include item ${row.packet}`}
                    hideLabel
                    disabled={!onChoose}
                    checked={!isOut(row, chosen)}
                    onChange={(included) => leaveOut([row], !included)}
                  />
                </td>
                <td className={css.narrow}>{row.packet}</td>
                {[...(isNamed ? [row.label] : []), ...row.cells].map((cell, at) => (
                  <td key={at} className={css.value}>
                    {reveal(cell)}
                  </td>
                ))}
                {warned > 0 && (
                  <td>
                    {row.warning && (
                      <Flag tone="serious" icon={TriangleAlert}>
                        {reveal(row.warning)}
                      </Flag>
                    )}
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </table>
        {found.length > most && (
          <Button variant="ghost" onClick={() => setMost(most * 3)}>
            Show more ({(found.length - most).toLocaleString("en")} left)
          </Button>
        )}
      </div>
      {found.length === 0 && (
        <p className="muted">No item holds those words. Clear the search to see them all.</p>
      )}
    </Stack>
  );
}
