import { useMemo, useState } from "react";
import { commands, type Deed, type EffectRow, type EffectTable } from "../../bindings";
import { Checkbox, Dialog, ErrorNotice, Loading, reveal, Stack } from "../../kit";
import { cellsOf, columnsOf, type Sorting } from "./columns";
import { Effect, Origins, type Showing, Values } from "./Effect";
import css from "./effects.module.css";
import { Grid, type GridColumn } from "./Grid";
import { markOf, MarkBadge, useDiffering } from "./marks";
import { usePages } from "./usePages";

/** These are read one at a time, beside their list. */
const READ_WHOLE: (Deed | null)[] = ["email", "file_written", "database_change"];
const TICK_WIDTH = 36;
const MARK_WIDTH = 104;

interface Props extends Showing {
  table: EffectTable;
  label: string;
  search: string;
  only: number[] | null;
  /** Without it, the items can only be read. */
  onTick?: (items: number[], ticked: boolean) => void;
}

/** The effects of a step that is repeated for each item of a list. */
export function RepeatedEffects({ table, label, search, only, onTick, ...showing }: Props) {
  const { outcome, to_sign, difference } = showing.summary;
  const [sorting, setSorting] = useState<Sorting>({ sort: null, descending: false });
  const query = { step: table.step, search, only, ...sorting };
  const { first, isStale, error, rowAt, onRange } = usePages([outcome, query], (offset, limit) =>
    commands.outcomeRows(outcome, { ...query, offset, limit }),
  );
  // Another search or order starts from the top.
  const listing = JSON.stringify([search, only?.length, sorting]);
  const [reached, setReached] = useState({ listing, index: 0 });
  const [opened, setOpened] = useState<EffectRow>();
  const leftOut = useMemo(() => new Set(to_sign.left_out), [to_sign]);
  const included = useMemo(
    () => first?.items.filter((item) => !leftOut.has(item)).length ?? 0,
    [first, leftOut],
  );
  const differing = useDiffering(difference);
  if (error) return <ErrorNotice error={error} />;
  if (!first) return <Loading />;

  const isTicked = ({ item }: EffectRow) => item === null || !leftOut.has(item);
  const toggle = (row?: EffectRow) => row && row.item !== null && onTick?.([row.item], !isTicked(row));
  const hasPane = READ_WHOLE.includes(table.deed);
  const hasMarks =
    table.failing > 0 || differing.size > 0 || first.rows.some((row) => markOf(row, differing));
  const hasTicks = Boolean(onTick) || table.unticked > 0;
  const shown = columnsOf(table, first.rows, { brief: hasPane, differing, sorting, onSort: setSorting });
  const tickAll = (
    <Checkbox
      label={search.trim() || only ? "Include all that are shown" : "Include all"}
      hideLabel
      disabled={!onTick || isStale || first.items.length === 0}
      // With some ticked, a click unticks: it must not bring back what was left out for being paid before.
      checked={included > 0}
      partly={included > 0 && included < first.items.length}
      onChange={(ticked) => onTick?.(first.items, ticked)}
    />
  );
  const columns: GridColumn[] = [
    ...(hasTicks ? [{ heading: tickAll, width: TICK_WIDTH, isFixed: true }] : []),
    ...(hasMarks
      ? [{ heading: <span className="sr-only">To know</span>, width: MARK_WIDTH, isFixed: true }]
      : []),
    ...shown,
  ];
  const draw = (row: EffectRow) => {
    const tick = row.item !== null && (
      <Checkbox
        label={<>Include {reveal(row.label)}</>}
        hideLabel
        tabIndex={-1}
        disabled={!onTick}
        checked={isTicked(row)}
        onChange={() => toggle(row)}
      />
    );
    const mark = <MarkBadge mark={markOf(row, differing)} />;
    const cells = [
      ...(hasTicks ? [tick] : []),
      ...(hasMarks ? [mark] : []),
      ...cellsOf(row, shown, differing),
    ];
    return { cells, isStruck: !isTicked(row) };
  };
  const whole = (row: EffectRow) => (
    <Stack>
      {!isTicked(row) && <p className="muted">This is unticked, so it will not happen.</p>}
      <Effect table={table} row={row} {...showing} />
      <h4 className="muted small">Your data</h4>
      <Values columns={table.columns} row={row} sent={false} />
    </Stack>
  );
  const inPane = hasPane && rowAt(reached.listing === listing ? reached.index : 0);

  return (
    <>
      <div className={css.split}>
        <Grid
          label={label}
          listing={listing}
          columns={columns}
          total={first.total}
          rowAt={(index) => {
            const row = rowAt(index);
            return row && draw(row);
          }}
          onRange={onRange}
          keepsMark={hasPane}
          onReach={(index) => setReached({ listing, index })}
          onOpen={hasPane ? undefined : (index) => setOpened(rowAt(index))}
          onToggle={(index) => toggle(rowAt(index))}
        />
        {hasPane && (
          <div className={css.pane} tabIndex={0} role="group" aria-label="The chosen row">
            {inPane && whole(inPane)}
          </div>
        )}
      </div>
      {first.total === 0 && (
        <p className="muted">No row holds those words. Clear the search to see them all.</p>
      )}
      <Origins table={table} />
      {opened && (
        <Dialog
          title={reveal(opened.label || table.title)}
          size="medium"
          onClose={() => setOpened(undefined)}
        >
          {whole(opened)}
        </Dialog>
      )}
    </>
  );
}
