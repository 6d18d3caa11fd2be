import { Compartment, type Extension } from "@codemirror/state";
import { Decoration, EditorView, keymap, WidgetType } from "@codemirror/view";
import clsx from "clsx";
import { CirclePlus } from "lucide-react";
import { useLayoutEffect } from "react";
import { IconButton } from "../../../kit";
import { PLACEHOLDER, placeholderFor, readReference, type Reference } from "../../plan/expressions";
import { referenceWords } from "../../plan/words";
import css from "./fields.module.css";
import { ReferencePicker } from "./ReferencePicker";
import { useNames } from "./references";
import { useCodeMirror } from "./useCodeMirror";

class Chip extends WidgetType {
  constructor(private readonly words: string) {
    super();
  }

  override eq(other: Chip) {
    return other.words === this.words;
  }

  override ignoreEvent() {
    return false;
  }

  toDOM() {
    return Object.assign(document.createElement("span"), { className: css.chip, textContent: this.words });
  }
}

const LOOK = new Compartment();
const ONE_LINE: Extension = [
  keymap.of([{ key: "Enter", run: () => true, shift: () => true }]),
  EditorView.clipboardInputFilter.of((text) => text.trim().replace(/\s*[\r\n]\s*/g, " ")),
];

/** Shows the placeholders that `words` knows as chips, which the cursor and the delete keys take whole. */
function chips(words: Map<string, string>): Extension {
  const decorate = (text: string) =>
    Decoration.set(
      [...text.matchAll(PLACEHOLDER)].flatMap(({ 0: whole, index }) => {
        const label = words.get(whole);
        return label === undefined
          ? []
          : Decoration.replace({ widget: new Chip(label) }).range(index, index + whole.length);
      }),
    );
  if (words.size === 0) return [];
  return [
    EditorView.decorations.compute(["doc"], (state) => decorate(state.doc.toString())),
    EditorView.atomicRanges.of((view) => decorate(view.state.doc.toString())),
  ];
}

interface ChipFieldProps {
  label: string;
  value: string;
  multiline?: boolean;
  invalid?: boolean;
  /** A picked value takes the place of the text, as where a number is wanted. */
  whole?: boolean;
  onChange: (text: string) => void;
}

/** Text in which results of earlier steps and inputs stand as chips. */
export function ChipField({
  label,
  value,
  multiline = false,
  invalid = false,
  whole,
  onChange,
}: ChipFieldProps) {
  const names = useNames();
  const isLong = multiline || value.includes("\n");
  const { host, view } = useCodeMirror(value, onChange, () => LOOK.of([]), true);
  const words = JSON.stringify(
    [...value.matchAll(PLACEHOLDER)].flatMap(([text, expression = ""]) => {
      const reference = readReference(expression);
      return reference ? [[text, referenceWords(reference, names)]] : [];
    }),
  );
  useLayoutEffect(() => {
    const attributes = {
      "aria-label": label,
      "aria-invalid": String(invalid),
      "aria-multiline": String(isLong),
      tabindex: "0",
    };
    const look = [
      chips(new Map(JSON.parse(words) as [string, string][])),
      EditorView.contentAttributes.of(attributes),
      isLong ? [] : ONE_LINE,
    ];
    view.current?.dispatch({ effects: LOOK.reconfigure(look) });
  }, [view, words, label, invalid, isLong]);

  const insert = (reference: Reference) => {
    const editor = view.current;
    if (!editor) return;
    if (whole) editor.dispatch({ selection: { anchor: 0, head: editor.state.doc.length } });
    editor.focus();
    editor.dispatch(editor.state.replaceSelection(placeholderFor(reference)));
  };
  return (
    <div className={clsx(css.chipField, isLong && css.long, invalid && css.invalid)}>
      <div ref={host} className={css.text} />
      <ReferencePicker
        trigger={<IconButton small icon={CirclePlus} label={`Use a result or an input in “${label}”`} />}
        onPick={insert}
      />
    </div>
  );
}
