import { Ban, BookOpen, Check, CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { NoteKind, Planning } from "../../bindings";
import { Markdown, reveal, type Tone, VisibleText } from "../../kit";
import css from "./planner.module.css";

const KINDS: Record<NoteKind, { icon: LucideIcon; tone: Tone; label?: string }> = {
  progress: { icon: Check, tone: "neutral" },
  read: { icon: BookOpen, tone: "neutral" },
  refused: { icon: Ban, tone: "serious", label: "Refused: " },
  failed: { icon: CircleAlert, tone: "caution", label: "Did not work: " },
};

/** What a planner did, line by line. */
export function Notes({ planning: { notes, state } }: { planning: Planning }) {
  const underWay = state === "working" ? notes.findLastIndex(({ kind }) => kind === "progress") : -1;
  return (
    <ol className={css.notes} aria-label="What the planner did" aria-live="polite">
      {notes.map(({ kind, text, detail }, at) => {
        const { icon: Icon, tone, label } = KINDS[kind];
        return (
          <li key={at} data-tone={at === underWay ? "accent" : tone}>
            {at === underWay ? <LoaderCircle className="spin" /> : <Icon />}
            <div>
              {label && <strong>{label}</strong>}
              {kind === "progress" ? reveal(text) : <VisibleText text={text} />}
              {detail && <Markdown className="muted small" text={detail} />}
            </div>
          </li>
        );
      })}
    </ol>
  );
}
