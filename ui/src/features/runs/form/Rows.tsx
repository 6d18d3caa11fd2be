import { type KeyboardEvent, type ReactNode, useMemo, useRef, useState } from "react";
import type { FormRow, FormTable } from "../../../bindings";
import { Button, count, reveal, Row } from "../../../kit";
import { Grid, type GridColumn, widthFor } from "../../outcome";
import css from "./form.module.css";

const SAMPLED_ROWS = 50;
const NUMBER = /^-?[\d.,]*$/;
const ignore = () => {};

interface Props {
  label: string;
  table: FormTable;
  /** The columns that a person fills in, after the table's own. */
  asked?: { heading: string; width: number }[];
  controls?: (row: FormRow) => ReactNode[];
  /** Whether the backend refused something in the row. If it did in any, only those are listed. */
  isRefused?: (row: FormRow) => boolean;
  /** What a key does to the row that the arrow keys have reached. */
  keys?: Record<string, (row: FormRow) => void>;
}

/** A person's own rows, of which only those in sight are drawn. */
export function Rows({ label, table, asked = [], controls, isRefused, keys }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const refused = useMemo(() => (isRefused ? table.rows.filter(isRefused) : []), [table, isRefused]);
  const [widened, setWidened] = useState<FormRow[]>();
  const isNarrowed = refused.length > 0 && refused.length < table.rows.length && widened !== refused;
  const rows = isNarrowed ? refused : table.rows;
  const listing = isNarrowed ? refused.map((row) => row.number).join() : "";
  const [reached, setReached] = useState({ listing, index: 0 });
  if (reached.listing !== listing) setReached({ listing, index: 0 });

  const own = useMemo(
    () =>
      table.columns.map((name, at): GridColumn => {
        const cells = table.rows.slice(0, SAMPLED_ROWS).map((row) => row.cells[at] ?? "");
        const isNumber = cells.some(Boolean) && cells.every((cell) => NUMBER.test(cell));
        return { heading: <span>{reveal(name)}</span>, width: widthFor([name, ...cells]), isNumber };
      }),
    [table],
  );
  const added = asked.map(({ heading, width }) => ({
    heading: <span title={heading}>{heading}</span>,
    width,
    isPinned: asked.length <= 2,
    isFixed: true,
  }));

  const grid = () => box.current?.querySelector<HTMLElement>("[role=grid]");
  const enterRow = (index: number) => {
    const row = grid()?.querySelector(`[aria-rowindex="${index + 2}"]`);
    if (document.activeElement === grid())
      (row?.querySelector("input") ?? row?.querySelector("button"))?.focus();
  };
  const press = (event: KeyboardEvent) => {
    const [act, row] = [keys?.[event.key.toLowerCase()], rows[reached.index]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target === grid() && act && row) act(row);
    else if (event.target instanceof HTMLInputElement && ["Enter", "Escape"].includes(event.key))
      grid()?.focus();
    else return;
    event.preventDefault();
  };
  return (
    <>
      {isNarrowed && (
        <Row>
          <p className={css.fault}>Showing the {count(refused.length, "row")} to put right.</p>
          <Button small onClick={() => setWidened(refused)}>
            Show all rows
          </Button>
        </Row>
      )}
      <div ref={box} className={css.rows} onKeyDown={press}>
        <Grid
          label={label}
          listing={listing}
          columns={[...own, ...added]}
          total={rows.length}
          rowAt={(index) => {
            const row = rows[index];
            const cells = row?.cells.map((cell) => <span title={cell}>{reveal(cell)}</span>) ?? [];
            return row && { cells: [...cells, ...(controls?.(row) ?? [])] };
          }}
          onRange={ignore}
          onReach={(index) => setReached({ listing, index })}
          onOpen={enterRow}
        />
      </div>
    </>
  );
}
