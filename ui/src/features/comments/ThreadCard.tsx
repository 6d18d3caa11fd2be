import { useQuery } from "@tanstack/react-query";
import { Check, CircleCheck, CircleMinus, Pencil, Reply, RotateCcw } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { commands, type Place, type Thread } from "../../bindings";
import { Badge, Button, reveal, Row, Time, toast, useAction } from "../../kit";
import css from "./Comments.module.css";
import { Composer } from "./Composer";
import { elementOf } from "./places";
import type { NewTarget } from "./state";
import { targetKey, type UnsentComments } from "./unsent";

interface CardProps {
  plan: string;
  unsent: UnsentComments;
  /** The card takes the focus whenever this becomes another object. */
  summoned: object | null;
}

export function ThreadCard({ plan, thread, unsent, summoned }: CardProps & { thread: Thread }) {
  const { id, about, quote, comments, version, resolved_by: resolvedBy } = thread;
  const target = { kind: "reply", thread: id } as const;
  const [replying, setReplying] = useState<object | null>(null);
  const card = useRef<HTMLLIElement>(null);
  const resolve = useAction(async (resolved: boolean) => {
    card.current?.closest("aside")?.focus();
    await commands.resolveThread(plan, id, resolved);
    if (resolved)
      toast("The comment was resolved.", { label: "Undo", onSelect: () => resolve.mutate(false) });
  });
  useEffect(() => {
    if (summoned) card.current?.focus();
  }, [summoned]);

  return (
    <li ref={card} className={css.card} tabIndex={-1} aria-label={about.label}>
      <About label={about.label} place={about.place} quote={quote} />
      {about.since === "changed" && (
        <Badge tone="caution" icon={Pencil}>
          Changed since version {version}
        </Badge>
      )}
      {about.since === "removed" && (
        <Badge tone="danger" icon={CircleMinus}>
          Removed since version {version}
        </Badge>
      )}
      {comments.map(({ author, text, written_at: writtenAt }, index) => (
        <div key={index}>
          <p className={css.byline}>
            <strong>{author}</strong> <Time at={writtenAt} />
          </p>
          <p className={css.text}>{reveal(text)}</p>
        </div>
      ))}
      {resolvedBy !== null && (
        <Badge tone="good" icon={CircleCheck}>
          Resolved by {resolvedBy}
        </Badge>
      )}
      {replying || unsent.has(targetKey(plan, target)) ? (
        <div onInput={() => setReplying((already) => already ?? {})}>
          <Composer
            plan={plan}
            target={target}
            unsent={unsent}
            summoned={replying}
            onDone={() => {
              card.current?.focus();
              setReplying(null);
            }}
          />
        </div>
      ) : (
        <Row gap={1} className={css.actions}>
          <Button small variant="ghost" icon={Reply} onClick={() => setReplying({})}>
            Reply
          </Button>
          <Button
            small
            variant="ghost"
            icon={resolvedBy === null ? Check : RotateCcw}
            onClick={() => resolve.mutate(resolvedBy === null)}
          >
            {resolvedBy === null ? "Resolve" : "Reopen"}
          </Button>
        </Row>
      )}
    </li>
  );
}

interface NewCardProps extends CardProps {
  target: NewTarget;
  onInput: () => void;
  onDone: () => void;
}

export function NewThreadCard({ onInput, ...composer }: NewCardProps) {
  const { plan, target } = composer;
  const { place, version, quote } = target;
  const step = useQuery({
    queryKey: ["plans", plan, "commented", version],
    queryFn: async () => (await commands.plan(plan, version)).assessment.steps,
    enabled: place.kind === "step",
  }).data?.find(({ id }) => place.kind === "step" && id === place.id);
  const label = {
    plan: "The whole plan",
    section: place.kind === "section" ? place.heading : "",
    step: step ? `Step ${step.number}: ${step.title}` : "A step",
  }[place.kind];
  return (
    <li className={css.card} data-new aria-label={`New comment on ${label}`}>
      <About label={label} place={place} quote={quote} />
      <div onInput={onInput}>
        <Composer {...composer} />
      </div>
    </li>
  );
}

function About({ label, place, quote }: { label: string; place: Place; quote: string | null }) {
  return (
    <>
      <button
        type="button"
        className={css.about}
        title="Show it in the plan"
        onClick={() => elementOf(place)?.scrollIntoView({ block: "center" })}
      >
        {reveal(label)}
      </button>
      {quote !== null && <blockquote className={css.quote}>{reveal(quote)}</blockquote>}
    </>
  );
}
