import { MessageSquare, MessageSquarePlus, X } from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import type { Thread } from "../../bindings";
import { Disclosure, EmptyState, ErrorNotice, IconButton, Spacer } from "../../kit";
import { useCommands } from "../palette";
import css from "./Comments.module.css";
import { CopyFeedback } from "./Feedback";
import { placeKey } from "./places";
import { commentHere, SelectionBubble, useQuoteHighlights } from "./Selection";
import {
  beginComment,
  type PlanVersion,
  toggleComments,
  useCommentsOpen,
  useDiscussion,
  usePanel,
} from "./state";
import { NewThreadCard, ThreadCard } from "./ThreadCard";
import { targetKey, useUnsent } from "./unsent";

const isOpen = (thread: Thread) => thread.resolved_by === null;

/** Always mount it: while closed it still counts comments, tints their words and offers new ones. */
export function CommentsPanel({ plan, version }: PlanVersion) {
  const { threads, unsent } = useDiscussion({ plan, version }).data ?? {};
  const open = useMemo(() => threads?.filter(isOpen) ?? [], [threads]);
  const begun = usePanel((panel) => panel.begun);
  const quoted = useMemo(
    () => [...open.map(({ about, quote }) => ({ place: about.place, quote })), ...(begun ? [begun] : [])],
    [open, begun],
  );
  useQuoteHighlights(quoted);
  const hasUnsent = useUnsent(plan, unsent).size > 0;
  useEffect(() => {
    usePanel.setState({ hasUnsent });
  }, [hasUnsent]);
  useEffect(() => {
    const counts = new Map<string, number>();
    for (const key of open.map(({ about }) => placeKey(about.place)))
      counts.set(key, (counts.get(key) ?? 0) + 1);
    usePanel.setState({ counts });
  }, [open]);
  useEffect(() => {
    return () => usePanel.setState({ begun: null, wanted: null });
  }, [plan]);
  useCommands([
    {
      id: "comment",
      title: "Add a comment",
      icon: MessageSquarePlus,
      shortcut: "c",
      run: () => commentHere(version),
    },
    {
      id: "comments",
      title: "Show or hide comments",
      icon: MessageSquare,
      shortcut: "shift+c",
      run: toggleComments,
    },
  ]);
  return (
    <>
      <SelectionBubble version={version} />
      {useCommentsOpen() && <Panel plan={plan} version={version} />}
    </>
  );
}

function Panel({ plan, version }: PlanVersion) {
  const discussion = useDiscussion({ plan, version });
  const { threads = [], unsent: stored } = discussion.data ?? {};
  const unsent = useUnsent(plan, stored);
  const { begun, wanted } = usePanel();
  const panel = useRef<HTMLElement>(null);

  const newTargets = new Map(
    [...[...unsent.values()].map(({ target }) => target), begun].flatMap((target) =>
      target?.kind === "new" ? [[targetKey(plan, target), target] as const] : [],
    ),
  );
  // An unsent reply keeps its thread in sight, resolved or not.
  const isInSight = (thread: Thread) =>
    isOpen(thread) || unsent.has(targetKey(plan, { kind: "reply", thread: thread.id }));
  const [inSight, resolved] = [threads.filter(isInSight), threads.filter((thread) => !isInSight(thread))];
  const first = inSight.find(({ about }) => placeKey(about.place) === wanted?.key);
  const card = (thread: Thread) => (
    <ThreadCard
      key={thread.id}
      plan={plan}
      thread={thread}
      unsent={unsent}
      summoned={thread === first ? wanted : null}
    />
  );

  return (
    <aside ref={panel} className={css.panel} aria-label="Comments" tabIndex={-1}>
      <div className={css.bar}>
        <h2>Comments</h2>
        <Spacer />
        <IconButton
          icon={MessageSquarePlus}
          label="Comment on the whole plan"
          onClick={() => beginComment(version, { kind: "plan" })}
        />
        <IconButton icon={X} label="Close comments" onClick={toggleComments} />
      </div>
      <div className={css.body}>
        <ErrorNotice error={discussion.error} />
        {newTargets.size + inSight.length > 0 ? (
          <ul className={css.cards} aria-label="Open comments">
            {[...newTargets].map(([key, target]) => (
              <NewThreadCard
                key={key}
                plan={plan}
                target={target}
                unsent={unsent}
                summoned={target === begun ? begun : null}
                onInput={() => usePanel.setState({ begun: target })}
                onDone={() => {
                  panel.current?.focus();
                  usePanel.setState({ begun: null });
                }}
              />
            ))}
            {inSight.map(card)}
          </ul>
        ) : (
          discussion.isSuccess && (
            <EmptyState icon={MessageSquare} title="No open comments">
              Select some words in the plan, or use the speech bubble beside a step or a section.
            </EmptyState>
          )
        )}
        {resolved.length > 0 && (
          <Disclosure label={`${resolved.length} resolved`}>
            <ul className={css.cards} aria-label="Resolved comments">
              {resolved.map(card)}
            </ul>
          </Disclosure>
        )}
      </div>
      {threads.some(isOpen) && (
        <div className={css.foot}>
          <p className="small muted">Open comments go to the author when you request changes.</p>
          <CopyFeedback plan={plan} />
        </div>
      )}
    </aside>
  );
}
