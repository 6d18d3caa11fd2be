import type { InfiniteData, UseInfiniteQueryResult } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { ErrorNotice, Loading, reveal } from "../../kit";
import css from "./history.module.css";

const ROW_HEIGHT = 52;
/** The next page is asked for this many rows before the end. */
const AHEAD = 30;

interface Props<T> {
  label: string;
  pages: UseInfiniteQueryResult<InfiniteData<{ rows: T[] }>, unknown>;
  /** The list starts from the top again when this changes. */
  filters: unknown;
  /** The class that lays out the columns. */
  columns: string | undefined;
  headings: string[];
  empty: ReactNode;
  children: (row: T) => ReactNode;
}

/** Draws only the rows in sight, and fetches pages as they come near. */
export function PagedList<T>({ label, pages, filters, columns, headings, empty, children }: Props<T>) {
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  const rows = pages.data?.pages.flatMap((page) => page.rows) ?? [];
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  const items = virtual.getVirtualItems();
  const { hasNextPage, isFetching, isError, fetchNextPage } = pages;
  const wantsMore =
    hasNextPage && !isFetching && !isError && (items.at(-1)?.index ?? 0) > rows.length - AHEAD;
  useEffect(() => {
    if (wantsMore) void fetchNextPage();
  }, [wantsMore, fetchNextPage]);
  useEffect(() => {
    scroller?.scrollTo(0, 0);
  }, [scroller, filters]);

  if (isError)
    return (
      <div className={css.toolbar}>
        <ErrorNotice error={pages.error} />
      </div>
    );
  if (pages.isPending) return <Loading />;
  if (rows.length === 0) return empty;
  return (
    <div ref={setScroller} className={css.scroller}>
      <div className={clsx(css.headings, columns)} aria-hidden>
        {headings.map((heading, at) => (
          <span key={at}>{heading}</span>
        ))}
      </div>
      <ul
        aria-label={label}
        className={css.rows}
        style={{ height: virtual.getTotalSize() }}
        onKeyDown={moveFocus}
      >
        {items.map(({ index, start }) => (
          <li
            key={index}
            className={columns}
            aria-posinset={index + 1}
            aria-setsize={hasNextPage ? -1 : rows.length}
            style={{ top: start, height: ROW_HEIGHT }}
          >
            {children(rows[index] as T)}
          </li>
        ))}
      </ul>
    </div>
  );
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const row = event.target instanceof HTMLElement ? event.target.closest("li") : null;
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector<HTMLElement>("[data-opens]")?.focus();
}

/** A row's two lines of text. The whole row is its button. */
export function Opener({ title, detail, onOpen }: { title: string; detail: string; onOpen: () => void }) {
  return (
    <div className={css.opener}>
      <button type="button" className="truncate" title={`${title}\n${detail}`} data-opens onClick={onOpen}>
        {reveal(title)}
      </button>
      <span className="muted small truncate">{reveal(detail)}</span>
    </div>
  );
}
