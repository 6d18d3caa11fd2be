import { createContext, type ReactNode, use } from "react";
import css from "./text.module.css";

/** Controls, format characters, fillers, and spaces that pass for an ordinary one. */
const INVISIBLE = /[^\P{Cc}\n\t\r]|\r(?!\n)|[^\P{Z} ]|[\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]/gu;
/** A joiner or a variation selector that is part of an emoji shows as that emoji. */
const EMOJI_PART =
  /(?<=\p{Emoji})\uFE0F|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D(?=\p{Extended_Pictographic})/uy;
const FILLED_IN_LATER = /‹([^‹›]*)›/;

const NAMES: [RegExp, string][] = [
  [/\p{Bidi_Control}/u, "direction mark"],
  [/\u00A0|\u202F/u, "no-break space"],
  [/\u200B|\uFEFF/u, "zero-width space"],
  [/\p{Zs}/u, "unusual space"],
];

function isPartOfEmoji(text: string, index: number) {
  EMOJI_PART.lastIndex = index;
  return EMOJI_PART.test(text);
}

function nameOf(character: string) {
  return NAMES.find(([pattern]) => pattern.test(character))?.[1] ?? "hidden character";
}

/** The text, with a label in place of each character that would not be seen. */
export function reveal(text: string): ReactNode[] {
  const parts: ReactNode[] = [];
  let from = 0;
  for (const { 0: character, index } of text.matchAll(INVISIBLE)) {
    if (isPartOfEmoji(text, index)) continue;
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    parts.push(
      text.slice(from, index),
      <span key={index} className={css.invisible} title={`U+${code}`}>
        {nameOf(character)}
      </span>,
    );
    from = index + character.length;
  }
  return [...parts, text.slice(from)];
}

/** `reveal` for places that take only a string. */
export function revealAsText(text: string) {
  return text.replace(INVISIBLE, (character, index: number) =>
    isPartOfEmoji(text, index) ? character : `[${nameOf(character)}]`,
  );
}

const AreReal = createContext(false);

/** Below this nothing is left to fill in, so a `‹` is the data's own. */
export function RealValues({ children }: { children: ReactNode }) {
  return <AreReal value>{children}</AreReal>;
}

/** For every action and value. `‹…›` marks a value that is filled in at run time, and shows as a chip. */
export function VisibleText({ text }: { text: string }) {
  const parts = use(AreReal) ? [text] : text.split(FILLED_IN_LATER);
  return (
    <span className={css.text}>
      {parts.map((part, index) =>
        index % 2 ? (
          <span key={index} className={css.chip} title="Filled in when the plan runs">
            {reveal(part)}
          </span>
        ) : (
          <span key={index}>{reveal(part)}</span>
        ),
      )}
    </span>
  );
}
