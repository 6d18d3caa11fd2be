import { Compartment, type Extension } from "@codemirror/state";
import { Decoration, EditorView, keymap, WidgetType } from "@codemirror/view";
import clsx from "clsx";
import { CirclePlus } from "lucide-react";
import { useLayoutEffect, useState } from "react";
import { commands, type Reference } from "../../../bindings";
import { IconButton } from "../../../kit";
import { useFormula } from "../../plan/formulas";
import { referenceWords } from "../../plan/words";
import css from "./fields.module.css";
import { ReferencePicker } from "./ReferencePicker";
import { useNames } from "./references";
import { useCodeMirror } from "./useCodeMirror";
import { useWritten } from "./useWritten";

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
  const decorate = (text: string) => {
    const found = [];
    for (const [written, label] of words) {
      for (let at = text.indexOf(written); at >= 0; at = text.indexOf(written, at + written.length))
        found.push(Decoration.replace({ widget: new Chip(label) }).range(at, at + written.length));
    }
    return Decoration.set(found, true);
  };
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
  const formula = useFormula(value.includes("{{") ? value : "");
  // A picked value is a chip at once, before the text around it has been read.
  const [picked, setPicked] = useState<[string, Reference][]>([]);
  const found = Object.entries(formula?.placeholders ?? {}).map(
    ([text, term]) => [text, term.reference] as const,
  );
  const words = JSON.stringify(
    [...found, ...picked].flatMap(([text, reference]) =>
      reference ? [[text, referenceWords(reference, names)]] : [],
    ),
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

  const write = useWritten((text, reference: Reference) => {
    const editor = view.current;
    if (!editor) return;
    setPicked([[text, reference]]);
    if (whole) editor.dispatch({ selection: { anchor: 0, head: editor.state.doc.length } });
    editor.dispatch(editor.state.replaceSelection(text));
  });
  const insert = (reference: Reference) => {
    view.current?.focus();
    write(() => commands.writePlaceholder(reference), reference);
  };
  return (
    <div className={clsx(css.chipField, isLong && css.long, invalid && css.invalid)}>
      <div ref={host} className={clsx(css.text, !formula && css.unread)} />
      <ReferencePicker
        trigger={<IconButton small icon={CirclePlus} label={`Use a result or an input in “${label}”`} />}
        onPick={insert}
      />
    </div>
  );
}
