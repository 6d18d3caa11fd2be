import { MessageSquarePlus } from "lucide-react";
import { useEffect, useState } from "react";
import { createPortal } from "react-dom";
import type { Place } from "../../bindings";
import { Button } from "../../kit";
import css from "./Comments.module.css";
import { elementOf, findWords, placeAround, selectedWords } from "./places";
import { beginComment } from "./state";

const BUBBLE = { width: 110, height: 32 };
const SETTLE_MILLISECONDS = 150;

/** Begins a comment on the selected words, or else on the step that has the focus, or else on the plan. */
export function commentHere(version: number) {
  const words = selectedWords();
  getSelection()?.removeAllRanges();
  beginComment(
    version,
    words?.place ?? placeAround(document.activeElement) ?? { kind: "plan" },
    words?.quote,
  );
}

/** Offers to comment on words as soon as they are selected. */
export function SelectionBubble({ version }: { version: number }) {
  const [line, setLine] = useState<DOMRect>();
  useEffect(() => {
    const follow = () => setLine(selectedWords()?.range.getClientRects()[0]);
    document.addEventListener("selectionchange", follow);
    document.addEventListener("scroll", follow, true);
    return () => {
      document.removeEventListener("selectionchange", follow);
      document.removeEventListener("scroll", follow, true);
    };
  }, []);
  if (!line) return null;
  const position = { top: line.top - BUBBLE.height, left: Math.min(line.left, innerWidth - BUBBLE.width) };
  return createPortal(
    <div className={css.bubble} style={position}>
      <Button
        small
        icon={MessageSquarePlus}
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => commentHere(version)}
      >
        Comment
      </Button>
    </div>,
    document.body,
  );
}

/** Tints the quoted words in the plan, without touching its elements. */
export function useQuoteHighlights(quotes: { place: Place; quote: string | null }[]) {
  useEffect(() => {
    if (quotes.every(({ quote }) => !quote) || !("highlights" in CSS)) return;
    const paint = () => {
      const ranges = quotes.flatMap(({ place, quote }) => {
        const element = elementOf(place);
        return (element && quote ? findWords(element, quote) : null) ?? [];
      });
      CSS.highlights.set("commented", new Highlight(...ranges));
    };
    let timer = setTimeout(paint);
    const observer = new MutationObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(paint, SETTLE_MILLISECONDS);
    });
    observer.observe(document.body, { childList: true, subtree: true });
    return () => {
      observer.disconnect();
      clearTimeout(timer);
      CSS.highlights.delete("commented");
    };
  }, [quotes]);
}
