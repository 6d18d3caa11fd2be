import { commands, type TriedTable } from "../../../bindings";
import { ErrorNotice, reveal } from "../../../kit";
import { Grid, type GridColumn, usePages, widthFor } from "../../outcome";
import { useSession } from "../session";

const ROWS_MEASURED = 30;
/** For wide letters, and the padding of the last column. */
const SLACK = 6;

interface Props {
  step: string;
  table: TriedTable;
  label: string;
  /** Tells this reading of the table from the others. */
  readAt: number;
}

/** A table of a trial. Its first rows came with the trial, and the others are fetched as they come into sight. */
export function Rows({ step, table: { at, shape, rows }, label, readAt }: Props) {
  const session = useSession();
  const pages = usePages([session.plan, step, at, readAt], async (offset, limit) => ({
    rows:
      offset < rows.length || rows.length === 0
        ? rows
        : await commands.draftRows(session.plan, session.work.plan, step, at, [offset, limit]),
  }));
  const named = shape.columns.length > 0 ? shape.columns : [{ name: "Value", kind: shape.kind }];
  const columns = named.map(({ name, kind }, place): GridColumn => ({
    heading: <span title={name}>{reveal(name)}</span>,
    width: widthFor([name, ...rows.slice(0, ROWS_MEASURED).map((row) => row[place] ?? "")]) + SLACK,
    isNumber: kind === "number",
  }));
  const rowAt = (index: number) => {
    const row = rows[index] ?? pages.rowAt(index);
    return row && { cells: row.map((text) => <span title={text}>{reveal(text)}</span>) };
  };
  return (
    <>
      <ErrorNotice error={pages.error} />
      <Grid
        label={label}
        columns={columns}
        total={shape.count ?? 0}
        rowAt={rowAt}
        onRange={pages.onRange}
        isDense
      />
    </>
  );
}
