import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Copy } from "lucide-react";
import { commands } from "../../bindings";
import { Button, count, Disclosure, Notice, reveal, toast, useAction } from "../../kit";
import css from "./Comments.module.css";
import { type PlanVersion, useDiscussion } from "./state";
import { useUnsent } from "./unsent";

function useFeedback(plan: string, note: string) {
  return useQuery({
    queryKey: [["comments", "plans"], plan, "feedback", note],
    queryFn: () => commands.reviewFeedback(plan, note),
    placeholderData: keepPreviousData,
  }).data;
}

/** The text is fetched beforehand, since a page may use the clipboard only during the click itself. */
export function CopyFeedback({ plan, note = "" }: { plan: string; note?: string }) {
  const feedback = useFeedback(plan, note);
  const copy = useAction((copied: Promise<void>) => copied, {
    onSuccess: () => toast("The feedback was copied. Paste it to the agent or the author."),
  });
  return (
    <Button
      small
      icon={Copy}
      disabled={!feedback}
      onClick={() => copy.mutate(navigator.clipboard.writeText(feedback ?? ""))}
    >
      Copy as feedback
    </Button>
  );
}

/** What *Request changes* sends besides the note. Without open comments it shows nothing. */
export function FeedbackPreview({ plan, note }: { plan: string; note: string }) {
  const comments = useFeedback(plan, "");
  if (!comments) return null;
  return (
    <Disclosure label="The open comments go with your request">
      <p className={css.feedback} tabIndex={0} role="group" aria-label="Open comments">
        {reveal(comments)}
      </p>
      <div>
        <CopyFeedback plan={plan} note={note} />
      </div>
    </Disclosure>
  );
}

/** The comments that were typed and not sent, which *Request changes* sends too. */
export function UnsentPreview({ plan, version }: PlanVersion) {
  const unsent = [...useUnsent(plan, useDiscussion({ plan, version }).data?.unsent)];
  if (unsent.length === 0) return null;
  return (
    <Notice title={`Also sends ${count(unsent.length, "comment")} that you typed`}>
      {unsent.map(([key, { text }]) => (
        <p key={key} className="truncate">
          {reveal(text)}
        </p>
      ))}
    </Notice>
  );
}
