import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useState } from "react";
import css from "./grid.module.css";

const ROW_HEIGHT = 32;
const HEAD_HEIGHT = 44;
const DENSE_HEIGHT = 26;
const SQUEEZED_WIDTH = 120;

export interface GridColumn {
  heading: ReactNode;
  /** What it needs, in pixels. Long text makes do with less, to spare the scrolling sideways. */
  width: number;
  /** It gets just that. */
  isFixed?: boolean;
  /** It stays in sight at the right, however many columns come before it. Such columns are the last. */
  isPinned?: boolean;
  isNumber?: boolean;
  isTinted?: boolean;
  sorted?: "ascending" | "descending";
}

export interface GridRow {
  /** If there are fewer than columns, the last takes the room that remains. */
  cells: ReactNode[];
  isStruck?: boolean;
}

interface Props {
  label: string;
  /** It starts from the top again when this changes. */
  listing?: string;
  columns: GridColumn[];
  total: number;
  /** Absent while its page is read. */
  rowAt: (index: number) => GridRow | undefined;
  onRange: (from: number, to: number) => void;
  /** The row that the arrow keys or a click have reached. */
  onReach?: (index: number) => void;
  /** That row is marked even without the focus. */
  keepsMark?: boolean;
  /** For little room, with headings of one line. */
  isDense?: boolean;
  /** A click, or Enter. */
  onOpen?: (index: number) => void;
  /** Space. */
  onToggle?: (index: number) => void;
}

/** Room for the longest of these, within reason. */
export function widthFor(texts: string[], most = 240) {
  return Math.min(most, Math.ceil(24 + 7.2 * Math.max(4, ...texts.map((text) => text.length))));
}

/** A table that draws only the rows in sight. It is one stop for Tab, and the arrow keys move within it. */
export function Grid({
  label,
  listing,
  columns,
  total,
  rowAt,
  onRange,
  onReach,
  keepsMark,
  isDense,
  onOpen,
  onToggle,
}: Props) {
  const [rowHeight, headHeight] = isDense ? [DENSE_HEIGHT, DENSE_HEIGHT] : [ROW_HEIGHT, HEAD_HEIGHT];
  const id = useId();
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const [reached, setReached] = useState(0);
  const virtual = useVirtualizer({
    count: total,
    getScrollElement: () => scroller,
    estimateSize: () => rowHeight,
    paddingStart: headHeight,
    scrollPaddingStart: headHeight,
    overscan: 6,
  });
  const items = virtual.getVirtualItems();
  const [from, to] = [items[0]?.index ?? 0, items.at(-1)?.index ?? 0];
  useEffect(() => {
    onRange(from, to);
  }, [onRange, from, to]);
  useEffect(() => {
    scroller?.scrollTo({ top: 0 });
    setReached(0);
  }, [scroller, listing]);

  const reach = (index: number) => {
    setReached(index);
    onReach?.(index);
  };
  const press = (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget) return;
    const page = Math.max(1, Math.floor((event.currentTarget.clientHeight - headHeight) / rowHeight));
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -total, End: total }[
      event.key
    ];
    if (by) {
      const next = Math.max(0, Math.min(total - 1, reached + by));
      reach(next);
      virtual.scrollToIndex(next);
    } else if (event.key === " ") onToggle?.(reached);
    else if (event.key === "Enter") onOpen?.(reached);
    else return;
    event.preventDefault();
  };

  const least = ({ width, isFixed, isPinned, isNumber }: GridColumn) =>
    isFixed || isPinned || isNumber ? width : Math.min(width, SQUEEZED_WIDTH);
  const tracks = columns.map((it) =>
    it.isFixed || it.isPinned ? `${it.width}px` : `minmax(${least(it)}px, ${it.width}fr)`,
  );
  const widthFrom = (at: number) => columns.slice(at).reduce((sum, it) => sum + least(it), 0);
  const layout = { gridTemplateColumns: tracks.join(" ") };
  const look = (at: number) => {
    const { isPinned, isNumber, isTinted } = columns[at] ?? {};
    return {
      className: clsx(css.cell, isPinned && css.pinned, isNumber && css.number, isTinted && css.tinted),
      style: isPinned ? { right: widthFrom(at + 1) } : undefined,
    };
  };
  return (
    <div
      ref={setScroller}
      className={clsx(css.grid, keepsMark && css.keepsMark)}
      role="grid"
      aria-label={label}
      aria-rowcount={total + 1}
      aria-activedescendant={items.some((it) => it.index === reached) ? `${id}${reached}` : undefined}
      tabIndex={0}
      onKeyDown={press}
    >
      <div
        role="rowgroup"
        className={css.rows}
        style={{ height: virtual.getTotalSize(), minWidth: widthFrom(0) }}
      >
        <div role="row" aria-rowindex={1} className={css.head} style={{ ...layout, height: headHeight }}>
          {columns.map(({ heading, sorted }, at) => (
            <div key={at} role="columnheader" aria-sort={sorted} {...look(at)}>
              {heading}
            </div>
          ))}
        </div>
        {items.map(({ index, start }) => {
          const { cells, isStruck } = rowAt(index) ?? { cells: [<span className="muted">…</span>] };
          const spanning = cells.length < columns.length ? cells.length - 1 : null;
          return (
            <div
              key={index}
              id={`${id}${index}`}
              role="row"
              aria-rowindex={index + 2}
              className={clsx(css.row, index === reached && css.reached, isStruck && css.struck)}
              style={{ ...layout, top: start, height: rowHeight }}
              onClick={({ target }) => {
                reach(index);
                if (!(target instanceof Element && target.closest("label"))) onOpen?.(index);
              }}
            >
              {cells.map((cell, at) => (
                <div
                  key={at}
                  role="gridcell"
                  {...(at === spanning
                    ? { className: css.cell, style: { gridColumn: `${at + 1} / -1` } }
                    : look(at))}
                >
                  {cell}
                </div>
              ))}
            </div>
          );
        })}
      </div>
    </div>
  );
}
