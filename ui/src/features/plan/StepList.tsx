import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronDown, ChevronRight } from "lucide-react";
import {
  type ComponentProps,
  createContext,
  type ReactNode,
  use,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { setFolded, unfoldAround, useFolds } from "./folds";
import { type Outline, phasesOf, type Row } from "./outline";
import css from "./steps.module.css";

/** A longer list keeps only the rows near the view. */
const MOST_PLAIN_ROWS = 60;
const USUAL_HEIGHT = 92;

const Scroller = createContext<HTMLElement | null>(null);

/** A scrolling page of text, which may hold a `StepList`. */
export function Sheet({ label, children }: { label: string; children: ReactNode }) {
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  return (
    <div ref={setScroller} className={css.scroller} tabIndex={0} role="group" aria-label={label} data-sheet>
      <article className={css.sheet}>{scroller && <Scroller value={scroller}>{children}</Scroller>}</article>
    </div>
  );
}

interface StepListProps {
  planId: string;
  outline: Outline;
  /** The step to keep in view. */
  focus: string | undefined;
  children: (row: Row) => ReactNode;
}

type ListProps = Pick<StepListProps, "focus" | "children"> & { rows: Row[] };

export function StepList({ planId, outline, focus, children }: StepListProps) {
  const folds = useFolds(planId);
  const rows = useMemo(
    () =>
      folds.size
        ? outline.rows.filter((row) => !phasesOf(row).some(({ step }) => folds.has(step.id)))
        : outline.rows,
    [outline, folds],
  );
  const unfold = useEffectEvent((id: string) => unfoldAround(planId, outline, id));
  useEffect(() => {
    if (focus !== undefined) unfold(focus);
  }, [focus]);
  const List = outline.rows.length > MOST_PLAIN_ROWS ? LongList : PlainList;
  return (
    <List rows={rows} focus={focus}>
      {children}
    </List>
  );
}

function Item({ row, style, ...rest }: ComponentProps<"li"> & { row: Row }) {
  return (
    <li
      className={css.item}
      style={{ paddingLeft: Math.min(row.depth, 5) * 28, ...style }}
      data-step={row.step.id}
      {...rest}
    />
  );
}

function PlainList({ rows, focus, children }: ListProps) {
  const list = useRef<HTMLOListElement>(null);
  const place = rows.findIndex((row) => row.step.id === focus);
  useEffect(() => {
    list.current?.children[place]?.scrollIntoView({ block: "nearest" });
  }, [place]);
  return (
    <ol ref={list} aria-label="Steps">
      {rows.map((row) => (
        <Item key={row.step.id} row={row}>
          {children(row)}
        </Item>
      ))}
    </ol>
  );
}

function LongList({ rows, focus, children }: ListProps) {
  const scroller = use(Scroller);
  const list = useRef<HTMLOListElement>(null);
  const [margin, setMargin] = useState<number | null>(null);
  useLayoutEffect(() => {
    const measure = () => setMargin(list.current?.offsetTop ?? 0);
    const observer = new ResizeObserver(measure);
    if (scroller?.firstElementChild) observer.observe(scroller.firstElementChild);
    measure();
    return () => observer.disconnect();
  }, [scroller]);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller,
    estimateSize: () => USUAL_HEIGHT,
    scrollMargin: margin ?? 0,
    overscan: 3,
  });
  const place = margin === null ? -1 : rows.findIndex((row) => row.step.id === focus);
  useEffect(() => {
    if (place < 0) return;
    const isNear = virtual.getVirtualItems().some(({ index }) => index === place);
    virtual.scrollToIndex(place, { align: isNear ? "auto" : "center" });
  }, [virtual, place]);
  return (
    <ol ref={list} aria-label="Steps" className={css.long} style={{ height: virtual.getTotalSize() }}>
      {virtual.getVirtualItems().map(({ index, start }) => {
        const row = rows[index];
        return (
          row && (
            <Item
              key={row.step.id}
              row={row}
              ref={virtual.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={rows.length}
              style={{ top: start - (margin ?? 0) }}
            >
              {children(row)}
            </Item>
          )
        );
      })}
    </ol>
  );
}

export function FoldButton({ planId, id, number }: { planId: string; id: string; number: string }) {
  const folded = useFolds(planId).has(id);
  return (
    <button
      type="button"
      className={css.fold}
      aria-label={`${folded ? "Unfold" : "Fold"} phase ${number}`}
      onClick={(event) => {
        event.stopPropagation();
        setFolded(planId, [id], !folded);
      }}
    >
      {folded ? <ChevronRight /> : <ChevronDown />}
    </button>
  );
}
