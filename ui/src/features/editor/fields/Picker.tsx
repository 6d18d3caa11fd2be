import { Command } from "cmdk";
import type { LucideIcon } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useState } from "react";
import { Popover, reveal, toastError } from "../../../kit";
import css from "./fields.module.css";

const MOST_SHOWN = 60;

export interface Pick {
  key: string;
  group: string;
  label: string;
  detail?: string;
  icon?: LucideIcon;
  /** Why it cannot be picked, if so. */
  refusal?: string;
  onPick: () => void;
}

interface PickListProps {
  label: string;
  /** What to do when there is nothing to pick. */
  empty: string;
  /** A function is asked once. `undefined` is a list that is on its way. */
  picks: Pick[] | undefined | (() => Promise<Pick[]>);
  /** A pick of the words that were typed, where those need not be in the list. */
  typed?: (words: string) => Pick | undefined;
}

/** A list to search and pick from, by mouse or keyboard. */
export function PickList({ label, empty, picks, typed }: PickListProps) {
  const [asked] = useState(() => (typeof picks === "function" ? picks() : undefined));
  const [arrived, setArrived] = useState<Pick[]>();
  useEffect(() => {
    asked?.then(setArrived, toastError);
  }, [asked]);
  const known = typeof picks === "function" ? arrived : picks;
  const all = known ?? [];
  const [query, setQuery] = useState("");
  const words = query.toLowerCase().split(/\s+/);
  const matches = (text: string) => words.every((word) => text.toLowerCase().includes(word));
  const byLabel = all.filter((pick) => matches(pick.label));
  const found =
    byLabel.length > 0
      ? byLabel
      : all.filter((pick) => matches(`${pick.label} ${pick.group} ${pick.detail ?? ""}`));
  const own = query.trim() ? typed?.(query.trim()) : undefined;
  const shown = [...found.slice(0, MOST_SHOWN), ...(own ? [own] : [])];
  if (known?.length === 0 && !typed) return <p className={css.nothing}>{empty}</p>;
  return (
    <Command label={label} shouldFilter={false} className={css.picker}>
      <Command.Input
        autoFocus
        placeholder={typed ? "Search, or type one" : "Search"}
        value={query}
        onValueChange={setQuery}
      />
      <Command.List label={label} tabIndex={0} className={known ? undefined : css.awaited}>
        {[...new Set(shown.map((pick) => pick.group))].map((group) => (
          <Command.Group key={group} value={`group ${group}`} heading={reveal(group)}>
            {shown
              .filter((pick) => pick.group === group)
              .map((pick) => (
                <Item key={pick.key} pick={pick} />
              ))}
          </Command.Group>
        ))}
      </Command.List>
      {known && shown.length === 0 && (
        <p className={css.nothing}>{query ? "Nothing has those words." : empty}</p>
      )}
      {found.length > MOST_SHOWN && (
        <p className={css.nothing}>Search to see the other {found.length - MOST_SHOWN}.</p>
      )}
    </Command>
  );
}

function Item({ pick: { key, label, detail, icon: Icon, refusal, onPick } }: { pick: Pick }) {
  return (
    <Command.Item value={key} disabled={refusal !== undefined} onSelect={onPick}>
      {Icon && <Icon />}
      <div>
        {reveal(label)}
        <p className={css.detail}>{reveal(refusal ?? detail ?? "")}</p>
      </div>
    </Command.Item>
  );
}

/** A button that opens `children`, which are told how to close it. */
export function Picker({
  label,
  trigger,
  children,
}: {
  label: string;
  trigger: ReactElement;
  children: (close: () => void) => ReactNode;
}) {
  const [open, setOpen] = useState(false);
  return (
    <Popover label={label} trigger={trigger} open={open} onOpenChange={setOpen}>
      {open && children(() => setOpen(false))}
    </Popover>
  );
}
