import { useState } from "react";
import type { PartField, MarkedText } from "../../bindings";
import { reveal, VisibleText } from "../../kit";
import css from "./Document.module.css";

/** Which version a card shows. `both` is tracked changes. */
export type Side = "old" | "new" | "both";

const LEFT_OUT = { old: "added", new: "removed", both: null };
const CONTEXT = { characters: 160, lines: 3 };
const MOST_PIECES = 400;
const LONGEST_MARK = 4000;

/** A field's words, with what was removed and added. Long unchanged stretches are folded. */
export function Marked({ field, side }: { field: PartField; side: Side }) {
  const [whole, setWhole] = useState(false);
  const pieces = field.pieces.filter(({ mark }) => mark !== LEFT_OUT[side]);
  const unfold = (label: string) => (
    <button type="button" className={css.ellipsis} onClick={() => setWhole(true)}>
      {label}
    </button>
  );
  const show = (text: string) => (field.style === "prose" ? reveal(text) : <VisibleText text={text} />);

  const render = ({ mark, text }: MarkedText, index: number) => {
    if (mark === "same") {
      const [head, tail] = context(text, index > 0 || pieces.length === 1, index < pieces.length - 1);
      const folds = !whole && text.length - head.length - tail.length > CONTEXT.characters;
      return (
        <span key={index}>
          {show(folds ? head : text)}
          {folds && unfold("unchanged text")}
          {folds && show(tail)}
        </span>
      );
    }
    const Tag = mark === "added" ? "ins" : "del";
    const cut = !whole && text.length > LONGEST_MARK;
    return (
      <Tag key={index}>
        {show(cut ? text.slice(0, LONGEST_MARK) : text.replace(/^\s+$/, withBreaks))}
        {cut && unfold("the rest")}
      </Tag>
    );
  };
  return (
    <span className={css.marked}>
      {(whole ? pieces : pieces.slice(0, MOST_PIECES)).map(render)}
      {!whole && pieces.length > MOST_PIECES && unfold("more changes")}
    </span>
  );
}

function withBreaks(space: string) {
  return space.replaceAll("\n", "↵\n");
}

/** The start and the end of an unchanged stretch, where a change or the reader's eye borders on it. */
function context(text: string, keepHead: boolean, keepTail: boolean) {
  const head = text.slice(0, CONTEXT.characters).split("\n").slice(0, CONTEXT.lines).join("\n");
  const tail = text.slice(-CONTEXT.characters).split("\n").slice(-CONTEXT.lines).join("\n");
  // The cut may fall inside a word, or inside a character.
  return [
    keepHead ? head.replace(/(?<= )\S{1,20}$|\p{Cs}$/u, "") : "",
    keepTail ? tail.replace(/^\S{1,20}(?= )|^\p{Cs}/u, "") : "",
  ] as const;
}
