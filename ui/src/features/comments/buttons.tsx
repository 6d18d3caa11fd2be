import { MessageSquare, MessageSquarePlus } from "lucide-react";
import type { Place } from "../../bindings";
import { Badge, Button, count } from "../../kit";
import css from "./Comments.module.css";
import { placeKey } from "./places";
import { beginComment, showComments, toggleComments, useCommentsOpen, usePanel } from "./state";

export function CommentsToggle() {
  const open = usePanel(({ counts }) => [...counts.values()].reduce((sum, one) => sum + one, 0));
  const hasUnsent = usePanel((panel) => panel.hasUnsent);
  return (
    <Button variant="ghost" icon={MessageSquare} aria-expanded={useCommentsOpen()} onClick={toggleComments}>
      Comments{open > 0 && ` (${open})`}
      {hasUnsent && <Badge tone="accent">Unsent</Badge>}
    </Button>
  );
}

/** Beside a step or a section: its open comments, or a way to add one. `name` says which: "step 4". */
export function CommentMark({ version, place, name }: { version: number; place: Place; name?: string }) {
  const open = usePanel(({ counts }) => counts.get(placeKey(place)) ?? 0);
  const what = name ?? (place.kind === "section" ? place.heading : `this ${place.kind}`);
  const label = open > 0 ? `${count(open, "comment")} on ${what}` : `Comment on ${what}`;
  return (
    <button
      type="button"
      className={css.mark}
      data-empty={open === 0 || undefined}
      aria-label={label}
      title={label}
      onClick={(event) => {
        event.stopPropagation();
        if (open > 0) showComments(place);
        else beginComment(version, place);
      }}
    >
      {open > 0 ? <MessageSquare /> : <MessageSquarePlus />}
      {open > 0 && open}
    </button>
  );
}
