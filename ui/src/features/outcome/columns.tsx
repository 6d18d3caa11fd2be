import { ArrowDown, ArrowUp } from "lucide-react";
import type { EffectColumn, EffectQuery, EffectRow, EffectTable, ValueOrigin } from "../../bindings";
import { reveal, revealAsText, VisibleText } from "../../kit";
import { amountInWords, isTheAmount } from "./amounts";
import css from "./effects.module.css";
import { type GridColumn, widthFor } from "./Grid";
import type { Differing } from "./marks";
import { Changed } from "./Preview";

/** The deciding columns share this much, which leaves the smallest window room for the person's own. */
const PINNED_WIDTH = 520;
/** They are set heavier, and must not be cut short. */
const PINNED_ROOM = 16;

export type Sorting = Pick<EffectQuery, "sort" | "descending">;
type Shown = GridColumn & { column: EffectColumn; textOf: (row: EffectRow) => string };

interface Options {
  /** Only what tells the rows apart, since each is read whole beside the list. */
  brief: boolean;
  differing: Differing;
  sorting: Sorting;
  onSort: (sorting: Sorting) => void;
}

const decides = (column: EffectColumn) => column.origins.length > 0;

const valueBefore = (row: EffectRow, { name, is_sent }: EffectColumn, differing: Differing) =>
  is_sent ? differing.get(row.row)?.find(([it]) => it.toLowerCase() === name.toLowerCase())?.[1] : undefined;

/** Who it is and the figures stay in sight. An account or address that is sent as it stands is shown there. */
function mostTellingFirst<T extends { column: EffectColumn }>(own: T[], origins: ValueOrigin[]) {
  const isCopied = ({ name }: EffectColumn) => origins.some((it) => it.column === name && !it.formula);
  const rank = ({ column }: T, at: number) => (at < 2 ? 0 : column.is_number ? 1 : isCopied(column) ? 3 : 2);
  return [0, 1, 2, 3].flatMap((wanted) => own.filter((it, at) => rank(it, at) === wanted));
}

/** The person's own columns, then those that are sent, with the deciding ones last and always in sight. */
export function columnsOf({ columns }: EffectTable, rows: EffectRow[], options: Options): Shown[] {
  const { brief, differing, sorting, onSort } = options;
  const all = columns.map((column, at) => ({ column, at })).filter(({ column }) => !column.always);
  const deciding = all.filter(({ column }) => decides(column));
  const own = mostTellingFirst(
    all.filter(({ column }) => !column.is_sent),
    deciding.flatMap(({ column }) => column.origins),
  );
  const others = all.filter(({ column }) => column.is_sent && !decides(column));
  const chosen = brief ? [...own.slice(0, 1), ...deciding.slice(0, 1)] : [...own, ...others, ...deciding];

  return chosen.map(({ column, at }, place) => {
    const { is_sent, is_number } = column;
    const isAmount = isTheAmount(column, at, rows);
    const name = isAmount ? "Amount" : column.name;
    const textOf = ({ amount, cells }: EffectRow) =>
      isAmount && amount ? amountInWords(amount) : (cells[at] ?? "");
    const isPinned = !brief && decides(column);
    const sorted = sorting.sort !== at ? undefined : sorting.descending ? "descending" : "ascending";
    // The columns before the first that is pinned may be scrolled out of sight.
    const beginsGroup =
      chosen[place - 1]?.column.is_sent !== is_sent || (isPinned && column === deciding[0]?.column);
    const group = is_sent ? "To be sent" : "Your data";
    const texts = rows.map((row) =>
      [valueBefore(row, column, differing), textOf(row)].filter(Boolean).join(" → "),
    );
    const heading = (
      <button
        type="button"
        className={css.heading}
        title="Sort by this column"
        onClick={() =>
          onSort({ sort: sorted === "descending" ? null : at, descending: sorted === "ascending" })
        }
      >
        <small className={beginsGroup ? undefined : "sr-only"}>{group}</small>
        <span>
          <span className="truncate">{reveal(name)}</span>
          {sorted && (sorted === "ascending" ? <ArrowUp /> : <ArrowDown />)}
        </span>
      </button>
    );
    const most = isPinned ? Math.min(280, PINNED_WIDTH / deciding.length) : brief ? 180 : undefined;
    const width = widthFor([name, beginsGroup ? group : "", ...texts], most) + (isPinned ? PINNED_ROOM : 0);
    return {
      column,
      textOf,
      heading,
      width,
      sorted,
      isPinned,
      isNumber: is_number,
      isTinted: is_sent && !brief,
    };
  });
}

/** A row that will fail sends nothing, and says why in that place. */
export function cellsOf(row: EffectRow, shown: Shown[], differing: Differing) {
  const cell = ({ column, textOf }: Shown) => {
    const [before, text] = [valueBefore(row, column, differing), textOf(row)];
    if (before !== undefined)
      return (
        <span title={revealAsText(`${before} → ${text}`)}>
          <Changed before={before} after={text} />
        </span>
      );
    return (
      <span title={revealAsText(text)}>{column.is_sent ? <VisibleText text={text} /> : reveal(text)}</span>
    );
  };
  if (!row.failure) return shown.map(cell);
  const own = shown.filter(({ column }) => !column.is_sent).slice(0, Math.min(2, shown.length - 1));
  return [
    ...own.map(cell),
    <span title={revealAsText(row.failure.message)}>{reveal(row.failure.message)}</span>,
  ];
}
