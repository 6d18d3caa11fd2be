import { standardKeymap } from "@codemirror/commands";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { useEffectEvent, useLayoutEffect, useRef } from "react";

const FROM_OUTSIDE = Annotation.define<true>();

/** A text editor that follows `value`. It has no undo of its own: the editor's covers it. */
export function useCodeMirror(
  value: string,
  onChange: (text: string) => void,
  extensions: () => Extension,
  cursorAtEnd = false,
) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent(onChange);
  const firstState = useEffectEvent(() =>
    EditorState.create({
      doc: value,
      selection: { anchor: cursorAtEnd ? value.length : 0 },
      extensions: [
        extensions(),
        // A carriage return in a plan is content, and must survive an edit elsewhere in the text.
        EditorState.lineSeparator.of("\n"),
        EditorView.clipboardInputFilter.of((text) => text.replaceAll("\r\n", "\n")),
        EditorView.cspNonce.of(document.querySelector("style")?.nonce ?? ""),
        EditorView.lineWrapping,
        highlightSpecialChars(),
        keymap.of(standardKeymap),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((it) => it.annotation(FROM_OUTSIDE)))
            changed(state.doc.toString());
        }),
      ],
    }),
  );
  useLayoutEffect(() => {
    const editor = new EditorView({ parent: host.current ?? undefined, state: firstState() });
    view.current = editor;
    return () => editor.destroy();
  }, []);
  useLayoutEffect(() => {
    const shown = view.current?.state.doc.toString() ?? value;
    if (shown === value) return;
    let from = 0;
    while (from < shown.length && shown[from] === value[from]) from++;
    view.current?.dispatch({
      changes: { from, to: shown.length, insert: value.slice(from) },
      annotations: FROM_OUTSIDE.of(true),
      filter: false,
    });
  }, [value]);
  return { host, view };
}
