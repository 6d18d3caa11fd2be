import { type KeyboardEvent, useEffect, useRef } from "react";
import type { CommentTarget } from "../../bindings";
import { Button, ErrorNotice, Row, Spacer, Stack, TextArea, toast, useAction, withModifier } from "../../kit";
import { keepTyping, send, targetKey, type UnsentComments } from "./unsent";

interface ComposerProps {
  plan: string;
  target: CommentTarget;
  unsent: UnsentComments;
  /** The box takes the focus whenever this becomes another object. */
  summoned: object | null;
  onDone: () => void;
}

export function Composer({ plan, target, unsent, summoned, onDone }: ComposerProps) {
  const typed = unsent.get(targetKey(plan, target));
  const text = typed?.text ?? "";
  const box = useRef<HTMLTextAreaElement>(null);
  const sending = useAction(() => send(plan, target, text), { inline: true, onSuccess: onDone });
  const canSend = text.trim() !== "" && !sending.isPending;
  const verb = target.kind === "reply" ? "Reply" : "Comment";
  useEffect(() => {
    if (!summoned) return;
    box.current?.focus();
    box.current?.closest("li")?.scrollIntoView({ block: "nearest" });
  }, [summoned]);

  const discard = () => {
    keepTyping(plan, target, "");
    onDone();
    if (text)
      toast("The unsent comment was discarded.", {
        label: "Undo",
        onSelect: () => keepTyping(plan, target, text),
      });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (canSend) sending.mutate();
    }
    if (event.key === "Escape" && !text) onDone();
  };
  return (
    <Stack gap={2}>
      <TextArea
        ref={box}
        aria-label={`Your ${verb.toLowerCase()}`}
        placeholder={`${withModifier("Enter")} sends`}
        value={text}
        readOnly={sending.isPending}
        onValue={(next) => keepTyping(plan, target, next)}
        onKeyDown={onKeyDown}
      />
      <ErrorNotice error={sending.error ?? typed?.error} />
      <Row>
        {typed && !typed.error && (
          <span className="small muted" aria-busy={!typed.kept}>
            Kept, not sent
          </span>
        )}
        <Spacer />
        <Button small variant="ghost" onClick={discard}>
          {text ? "Discard" : "Cancel"}
        </Button>
        <Button small variant="primary" disabled={!canSend} onClick={() => sending.mutate()}>
          Send
        </Button>
      </Row>
    </Stack>
  );
}
