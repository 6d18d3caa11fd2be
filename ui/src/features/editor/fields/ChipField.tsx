import { Compartment, type Extension } from "@codemirror/state";
import { Decoration, EditorView, keymap, WidgetType } from "@codemirror/view";
import clsx from "clsx";
import { CirclePlus, Pencil } from "lucide-react";
import { type MouseEvent, useLayoutEffect, useState } from "react";
import { commands, type Expression } from "../../../bindings";
import { Button, IconButton, Row } from "../../../kit";
import { useFormula, useFormulas } from "../../plan/formulas";
import { expressionWords } from "../../plan/words";
import css from "./fields.module.css";
import { FormulaField } from "./FormulaField";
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
    const chip = Object.assign(document.createElement("span"), {
      className: css.chip,
      textContent: this.words,
    });
    chip.title = "Click to change it, or to show it as money or a date";
    chip.dataset.chip = "";
    return chip;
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

/** A chip that is being changed: where it starts, its text, and that without the braces. */
interface Opened {
  from: number;
  text: string;
  written: string;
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

/** Text in which values stand as chips. A click on one says how it is shown, or works something out from it. */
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
  const [picked, setPicked] = useState<[string, Expression][]>([]);
  const found = Object.entries(formula?.placeholders ?? {}).map(
    ([text, it]) => [text, it.expression] as const,
  );
  const known = new Map(
    [...found, ...picked].flatMap(([text, it]) =>
      it ? [[text, expressionWords(it, names, "chip")] as const] : [],
    ),
  );
  const words = JSON.stringify([...known]);
  const [opened, setOpened] = useState<Opened | null>(null);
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

  const write = useWritten((text, expression: Expression) => {
    const editor = view.current;
    if (!editor) return;
    setPicked([[text, expression]]);
    if (whole) editor.dispatch({ selection: { anchor: 0, head: editor.state.doc.length } });
    editor.dispatch(editor.state.replaceSelection(text));
    // A field that has closed meanwhile reports no changes of its own.
    if (!editor.dom.isConnected) onChange(editor.state.doc.toString());
  });
  const insert = (expression: Expression) => {
    view.current?.focus();
    write(() => commands.writePlaceholder(expression), expression);
  };
  const open = (from: number, text: string) =>
    setOpened({ from, text, written: formula?.placeholders[text]?.written ?? text.slice(2, -2).trim() });
  const openClicked = ({ target }: MouseEvent) => {
    if (!(target instanceof Element) || !target.matches("[data-chip]")) return;
    const from = view.current?.posAtDOM(target) ?? 0;
    const text = [...known.keys()].find((it) => value.startsWith(it, from));
    if (text) open(from, text);
  };
  const changes = [...known]
    .filter(([text]) => value.includes(text))
    .map(([text, chip]) => ({
      key: text,
      group: "Already in this text",
      label: `Change “${chip}”…`,
      icon: Pencil,
      onPick: () => open(value.indexOf(text), text),
    }));
  // Whatever else changes the text, such as undo, may have moved the chip.
  const chip = opened && value.startsWith(opened.text, opened.from) ? opened : null;
  const rewrite = ({ from, text }: Opened, written: string) => {
    const next = written.trim() ? `{{ ${written} }}` : "";
    setOpened({ from, text: next, written });
    onChange(value.slice(0, from) + next + value.slice(from + text.length));
  };
  const inner = useFormulas([chip?.written ?? ""])(chip?.written ?? "")?.whole.expression;
  if (chip && inner && picked[0]?.[0] !== chip.text) setPicked([[chip.text, inner]]);
  return (
    <>
      <div className={clsx(css.chipField, isLong && css.long, invalid && css.invalid)}>
        <div ref={host} className={clsx(css.text, !formula && css.unread)} onClick={openClicked} />
        <ReferencePicker
          trigger={<IconButton small icon={CirclePlus} label={`Use a result or an input in “${label}”`} />}
          last={changes}
          onPick={insert}
        />
      </div>
      {!chip && isLong && changes.length > 0 && (
        <p className="muted small">Click a value to show it as money or as a date.</p>
      )}
      {chip && (
        <div key={chip.from} className={css.card} role="group" aria-label={`A value in “${label}”`}>
          <FormulaField
            isChip
            name={`chip in ${label}`}
            label="the value"
            value={chip.written}
            onChange={(written) => rewrite(chip, written)}
          />
          <Row>
            <Button small saves onClick={() => setOpened(null)}>
              Done
            </Button>
          </Row>
        </div>
      )}
    </>
  );
}
