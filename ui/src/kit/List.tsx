import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { Button } from "./Button";
import { Stack } from "./Layout";
import css from "./Layout.module.css";

/** Rows in a frame. The up and down keys move between the rows that open. */
export function List({ label, children }: { label: string; children: ReactNode }) {
  return (
    <ul className={css.list} aria-label={label} onKeyDown={moveFocus}>
      {children}
    </ul>
  );
}

const ROWS_AT_FIRST = 100;

/** A `List` that may hold thousands of rows, and so draws the first ones until asked for more. */
export function LongList<T>({
  label,
  items,
  atFirst = ROWS_AT_FIRST,
  children,
}: {
  label: string;
  items: readonly T[];
  atFirst?: number;
  children: (item: T) => ReactNode;
}) {
  const [shown, setShown] = useState(atFirst);
  return (
    <Stack gap={2}>
      <List label={label}>{items.slice(0, shown).map(children)}</List>
      {items.length > shown && (
        <Button variant="ghost" onClick={() => setShown(shown * 3)}>
          Show more ({(items.length - shown).toLocaleString("en")} left)
        </Button>
      )}
    </Stack>
  );
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-opens]")];
  const at = rows.findIndex((row) => row === event.target);
  if (!by || at < 0) return;
  event.preventDefault();
  rows[at + by]?.focus();
}

interface ListRowProps {
  icon?: LucideIcon;
  title: ReactNode;
  detail?: ReactNode;
  /** Makes the whole row a button. */
  onOpen?: () => void;
  /** Badges and buttons at the end. */
  children?: ReactNode;
}

export function ListRow({ icon: Icon, title, detail, onOpen, children }: ListRowProps) {
  return (
    <li className={css.item}>
      {Icon && <Icon />}
      <div className={css.itemText}>
        {onOpen ? (
          <button
            type="button"
            className={clsx(css.itemTitle, css.open, "truncate")}
            data-opens
            onClick={onOpen}
          >
            {title}
          </button>
        ) : (
          <span className={css.itemTitle}>{title}</span>
        )}
        {/* A row that opens nothing is the only place to read its text. */}
        {detail && <span className={clsx("muted small", onOpen && "truncate")}>{detail}</span>}
      </div>
      {children}
    </li>
  );
}
