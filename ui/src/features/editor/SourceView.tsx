import { EditorView, lineNumbers } from "@codemirror/view";
import { useEffect, useState } from "react";
import { commands } from "../../bindings";
import { Button, Loading, toastError } from "../../kit";
import css from "./editor.module.css";
import { useCodeMirror } from "./fields/useCodeMirror";
import { useEditor, usePlan, useSession } from "./session";

/** The draft as Markdown, for those who want it. What is typed here becomes the draft as soon as it can be read. */
export function SourceView() {
  const plan = usePlan((it) => it);
  const typed = useEditor((state) => state.history.present.source?.text);
  const [written, setWritten] = useState<string | null>(null);
  const isTyped = typed !== undefined;
  useEffect(() => {
    let wanted = !isTyped;
    if (wanted) commands.writeSource(plan).then((text) => wanted && setWritten(text), toastError);
    return () => {
      wanted = false;
    };
  }, [plan, isTyped]);
  const text = typed ?? written;
  return text === null ? <Loading /> : <Source text={text} isTyped={isTyped} />;
}

function Source({ text, isTyped }: { text: string; isTyped: boolean }) {
  const session = useSession();
  const problems = useEditor((state) => state.sourceProblems);
  const unread = useEditor((state) => state.history.present.source?.unread);
  const { host, view } = useCodeMirror(
    text,
    (next) => session.replace({ source: { text: next, unread: true } }, "source"),
    () => [
      lineNumbers(),
      EditorView.contentAttributes.of({ "aria-label": "Source of the plan", tabindex: "0" }),
    ],
  );
  const goTo = (line: number) => {
    const editor = view.current;
    editor?.dispatch({
      selection: { anchor: editor.state.doc.line(Math.min(line, editor.state.doc.lines)).from },
      scrollIntoView: true,
    });
    editor?.focus();
  };
  return (
    <div className={css.source}>
      <div ref={host} className={css.code} />
      {isTyped && problems.length > 0 && (
        <section className={css.sourceProblems} aria-label="Problems in the source">
          {unread && (
            <p>
              This text is kept, but the other views open only once it can be read.
              <Button small onClick={() => session.replace({ source: null })}>
                Go back to the last text that could
              </Button>
            </p>
          )}
          {problems.slice(0, 50).map(({ line, severity, message, hint }, index) => (
            <button
              key={index}
              type="button"
              className={css.problem}
              data-tone={severity === "error" ? "danger" : "caution"}
              onClick={() => goTo(line ?? 1)}
            >
              <strong>{line === null ? "Plan" : `Line ${line}`}</strong> {message}{" "}
              <span className="muted">{hint}</span>
            </button>
          ))}
        </section>
      )}
    </div>
  );
}
