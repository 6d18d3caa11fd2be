import { useState } from "react";
import type { FoundItem, TaskView, Timing } from "../../bindings";
import { Button, Field, Markdown, Notice, reveal, Spacer, TextArea } from "../../kit";
import { TimingPicker } from "../schedules";
import { Asking } from "./Asking";
import { Items } from "./Items";
import { useReply } from "./queries";
import { useUnsent } from "./unsent";

export function Words({ view }: { view: TaskView }) {
  const [text, setText] = useUnsent(view, "");
  const reply = useReply(view);
  const question = view.conversation.findLast(({ by }) => by === "agent")?.text;
  return (
    <Asking
      title="The agent asks"
      error={reply.error}
      onSubmit={() => reply.mutate({ kind: "words", text })}
      buttons={
        <>
          <Spacer />
          <Button type="submit" variant="primary" busy={reply.isPending} disabled={!text.trim()}>
            Send the answer
          </Button>
        </>
      }
    >
      <Markdown text={question ?? "It waits for you, and has not said why."} />
      <Field label="Your answer">
        <TextArea autoFocus rows={4} value={text} onValue={setText} />
      </Field>
    </Asking>
  );
}

interface SelectionProps {
  view: TaskView;
  items: FoundItem[];
  min: number;
  max: number;
}

export function Selection({ view, items, min, max }: SelectionProps) {
  const [ids, setIds] = useUnsent<string[]>(view, []);
  const reply = useReply(view);
  const limits = min === max ? `exactly ${min}` : min === 0 ? `up to ${max}` : `${min} to ${max}`;
  const over = ids.length - max;
  return (
    <Asking
      title={`Choose ${limits}`}
      description="Choosing approves nothing."
      error={reply.error}
      buttons={
        <>
          <p role="status" className="muted">
            {ids.length} of {items.length} chosen{over > 0 && `, which is ${over} too many`}
          </p>
          <Spacer />
          <Button
            variant="primary"
            busy={reply.isPending}
            disabled={ids.length < min || over > 0}
            onClick={() => reply.mutate({ kind: "selected", ids })}
          >
            Send the choice
          </Button>
        </>
      }
    >
      <Items items={items} choice={{ ids, onChange: setIds }} />
    </Asking>
  );
}

interface ScheduleProps {
  view: TaskView;
  name: string;
  wording: string;
  timing: Timing | null;
}

export function Schedule({ view, name, wording, timing }: ScheduleProps) {
  const [chosen, setChosen] = useState(timing);
  const reply = useReply(view);
  const isEdited = JSON.stringify(chosen) !== JSON.stringify(timing);
  const isSending = (kind: string) => reply.isPending && reply.variables.kind === kind;
  return (
    <Asking
      title={reveal(name || "A schedule")}
      description="The agent would do this by itself at these times, without asking you again."
      error={reply.error}
      buttons={
        <>
          <Button
            variant="ghost"
            busy={isSending("declined")}
            onClick={() => reply.mutate({ kind: "declined" })}
          >
            Decline
          </Button>
          <Spacer />
          <Button
            variant="primary"
            busy={isSending("accepted")}
            onClick={() => reply.mutate({ kind: "accepted", instead: isEdited ? chosen : null })}
          >
            {isEdited ? "Accept with these times" : "Accept the schedule"}
          </Button>
        </>
      }
    >
      {chosen ? (
        <TimingPicker value={chosen} onChange={setChosen} />
      ) : (
        <Notice
          title={reveal(wording)}
          actions={
            <Button small onClick={() => setChosen(usualTiming())}>
              Choose other times
            </Button>
          }
        >
          Countersign cannot work out when that is.
        </Notice>
      )}
    </Asking>
  );
}

function usualTiming(): Timing {
  return { cron: "0 9 * * 1-5", zone: Intl.DateTimeFormat().resolvedOptions().timeZone, once: null };
}
