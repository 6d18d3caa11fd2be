import { useEffect, useRef, useState } from "react";
import type { TaskSpeaker, TaskView } from "../../bindings";
import { Button, Clamped, Markdown, reveal, Time } from "../../kit";
import css from "./tasks.module.css";

const SHOWN_AT_FIRST = 50;

export function Conversation({ view: { conversation, peer, is_served } }: { view: TaskView }) {
  const [shown, setShown] = useState(SHOWN_AT_FIRST);
  const box = useRef<HTMLElement>(null);
  useEffect(() => {
    box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [conversation.length]);
  const names: Record<TaskSpeaker, string> = {
    client: is_served ? peer : "You",
    agent: is_served ? "Countersign" : peer,
    desk: "Countersign",
  };
  const first = Math.max(0, conversation.length - shown);
  return (
    <aside ref={box} className={css.conversation} aria-label="Conversation" tabIndex={0}>
      <h2>Conversation</h2>
      {first > 0 && (
        <Button small variant="ghost" onClick={() => setShown(shown * 4)}>
          Show earlier messages
        </Button>
      )}
      <ol>
        {conversation.slice(first).map(({ by, text, at }, index) => (
          <li key={first + index} data-by={by}>
            <p className="muted small">
              <strong>{reveal(names[by])}</strong> · <Time at={at} />
            </p>
            <Clamped lines={8}>
              <Markdown text={text} />
            </Clamped>
          </li>
        ))}
      </ol>
    </aside>
  );
}
