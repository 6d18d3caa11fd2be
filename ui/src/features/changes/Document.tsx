import { UnfoldVertical } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import type { Part } from "../../bindings";
import { Button, count } from "../../kit";
import { CommentMark } from "../comments";
import css from "./Document.module.css";
import { isChanged } from "./looks";
import { PartCard } from "./PartCard";
import type { Pair } from "./queries";

/** So many parts are drawn or unfolded at a time. */
const BATCH = 60;

interface DocumentProps {
  parts: Part[];
  pair: Pair;
  sideBySide?: boolean;
  commentable?: boolean;
  /** The part to bring into view, whenever this becomes another object. */
  wanted?: { part?: number } | null;
  onFocusPart?: (index: number) => void;
}

/** Parts from `start` up to `end` that are folded, or else the one part at `start`. */
interface Stretch {
  start: number;
  end: number;
  folded: boolean;
}

function stretches(parts: Part[], isShown: (part: Part, index: number) => boolean) {
  const all: Stretch[] = [];
  parts.forEach((part, index) => {
    const [folded, last] = [!isShown(part, index), all.at(-1)];
    if (folded && last?.folded) last.end = index + 1;
    else all.push({ start: index, end: index + 1, folded });
  });
  return all;
}

/** A bare title or heading is not worth unfolding. */
function hasContent(part: Part) {
  return part.kind === "step" || part.fields.length > 0 || isChanged(part);
}

function foldedWords(parts: Part[]) {
  const changed = parts.filter(isChanged).length;
  if (changed > 0) return count(changed, "more changed part");
  const steps = parts.filter(({ kind }) => kind === "step").length;
  const amounts = [[steps, "step"] as const, [parts.filter(hasContent).length - steps, "section"] as const];
  return `${amounts.flatMap(([amount, noun]) => (amount > 0 ? count(amount, noun) : [])).join(" and ")} unchanged`;
}

/** Both versions as one document, with what did not change folded away. */
export function Document({ parts, pair, sideBySide, commentable, wanted, onFocusPart }: DocumentProps) {
  const list = useRef<HTMLOListElement>(null);
  const [unfolded, setUnfolded] = useState<[number, number][]>([]);
  const firstChanged = useMemo(
    () => new Set(parts.flatMap((part, index) => (isChanged(part) ? index : [])).slice(0, BATCH)),
    [parts],
  );
  const isShown = (_: Part, index: number) =>
    firstChanged.has(index) ||
    index === wanted?.part ||
    unfolded.some(([start, end]) => start <= index && index < end);

  const focus = (index?: number) =>
    list.current?.querySelector<HTMLElement>(`[data-part="${index}"]`)?.focus();
  useEffect(() => {
    focus(wanted?.part);
  }, [wanted]);
  useEffect(() => {
    focus(unfolded.at(-1)?.[0]);
  }, [unfolded]);

  const row = (part: Part, index: number) => {
    const { place, depth, new_number: number } = part;
    const takesComments = commentable && part.status !== "removed" && place.kind !== "plan";
    const mark = takesComments && (
      <CommentMark version={pair.to} place={place} name={number ? `step ${number}` : undefined} />
    );
    return (
      <li
        key={index}
        className={sideBySide ? css.sides : css.part}
        style={{ marginLeft: `calc(${Math.min(depth, 4)} * var(--space-4))` }}
        tabIndex={-1}
        data-part={index}
        data-comment-step={takesComments && place.kind === "step" ? place.id : undefined}
        data-comment-section={takesComments && place.kind === "section" ? place.heading : undefined}
        onFocus={() => onFocusPart?.(index)}
      >
        {sideBySide && <PartCard part={part} side="old" />}
        <PartCard part={part} side={sideBySide ? "new" : "both"} extra={mark} />
      </li>
    );
  };
  return (
    <div>
      {sideBySide && (
        <div className={css.columns}>
          <h2>Version {pair.from}</h2>
          <h2>Version {pair.to}</h2>
        </div>
      )}
      <ol ref={list} className={css.document} aria-label={sideBySide ? "Side by side" : "Tracked changes"}>
        {stretches(parts, isShown).map(({ start, end, folded }) => {
          const part = parts[start];
          if (part && !folded) return row(part, start);
          if (!parts.slice(start, end).some(hasContent)) return null;
          const unfold = () => setUnfolded([...unfolded, [start, Math.min(end, start + BATCH)]]);
          return (
            <li key={`fold ${start}`} className={css.fold}>
              <Button small variant="ghost" icon={UnfoldVertical} onClick={unfold}>
                {foldedWords(parts.slice(start, end))}
              </Button>
            </li>
          );
        })}
      </ol>
    </div>
  );
}
