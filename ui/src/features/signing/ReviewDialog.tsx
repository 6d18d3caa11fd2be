import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { commands, type RemoteAnswer, type RemoteReview } from "../../bindings";
import {
  Button,
  Clamped,
  Dialog,
  ErrorNotice,
  Facts,
  Input,
  Loading,
  Markdown,
  Notice,
  reveal,
  RiskBadge,
  Stack,
  Time,
  useAction,
} from "../../kit";
import css from "./signing.module.css";
import { WayBack } from "./Consequences";
import { Part } from "./Part";
import { ChangesSince } from "../changes/ChangesSummary";
import { answer, type Comments } from "../team";
import { PolicyStatus } from "./PolicyStatus";
import { ReviewViews } from "./ReviewViews";

interface Props {
  request: string;
  onClose: () => void;
}

/** A request from another computer. All that it shows comes from the signed file. */
export function ReviewDialog({ request, onClose }: Props) {
  const query = useQuery({
    queryKey: ["review", request],
    queryFn: () => commands.reviewRequest(request),
    gcTime: 0,
  });
  if (query.data) return <Review review={query.data} onClose={onClose} />;
  return (
    <Dialog title="Approve" size="large" onClose={onClose}>
      {query.error ? <ErrorNotice error={query.error} /> : <Loading />}
    </Dialog>
  );
}

function Review({ review, onClose }: { review: RemoteReview; onClose: () => void }) {
  const { about, assessment, content, signing, changes } = review;
  const [note, setNote] = useState("");
  const [comments, setComments] = useState<Comments>(new Map());
  const decide = useAction((how: RemoteAnswer) => answer(about.request, how, note, comments), {
    inline: true,
    onSuccess: onClose,
  });
  const hasWords = [note, ...comments.values()].some((text) => text.trim());
  const button = (how: RemoteAnswer, label: string, possible = true) => (
    <Button
      variant={how === "approve" ? "primary" : "ghost"}
      disabled={!possible}
      busy={decide.isPending && decide.variables === how}
      onClick={() => decide.mutate(how)}
    >
      {label}
    </Button>
  );
  const section = (kind: string) => content.sections.find((it) => it.kind === kind)?.body;
  const [summary, outcome, rollback] = [
    section("objective") ?? content.intro,
    section("done_condition"),
    section("rollback"),
  ];
  return (
    <Dialog
      title={
        <>
          Approve “{reveal(about.title)}”{" "}
          <span className={css.origin}>
            Version {about.version} · sent by {reveal(about.from)} <Time at={about.sent_at} />
          </span>
        </>
      }
      size="large"
      flush
      onClose={onClose}
      footer={
        <>
          <Input
            className={css.note}
            aria-label="Note"
            placeholder="Add a note"
            value={note}
            onValue={setNote}
          />
          {button("comment", "Only send comments", hasWords)}
          {button("reject", "Reject")}
          {button("request_changes", "Request changes", hasWords)}
          {button("approve", "Approve", !signing.obstacle)}
        </>
      }
    >
      <Stack gap={2} className={css.opening}>
        {summary && (
          <Clamped lines={2}>
            <Markdown text={summary} />
          </Clamped>
        )}
        {review.note && <Notice>{reveal(`${about.from}: ${review.note}`)}</Notice>}
        {review.record_cut_short && (
          <Notice tone="serious" title="Their record is shorter than an earlier request showed.">
            Unless they restored a backup, part of it was removed. Ask before you sign.
          </Notice>
        )}
        <ErrorNotice error={decide.error} />
        {changes && (
          <ChangesSince
            since={`version ${changes[0]}, which you last reviewed`}
            comparison={changes[1]}
            pair={{ plan: about.request, from: changes[0], to: about.version }}
          />
        )}
      </Stack>
      <div className={`${css.columns} ${css.review}`}>
        <Stack className={css.main} tabIndex={0} role="group" aria-label="What you are asked">
          <ReviewViews review={review} comments={comments} onComments={setComments} />
        </Stack>
        <Stack className={css.side} tabIndex={0} role="group" aria-label="Consequences and terms">
          <Part label="Risk">
            <p>
              <RiskBadge risk={assessment.risk} /> {assessment.reason}
            </p>
          </Part>
          <PolicyStatus signing={signing} label="Policy, with the signatures when it was sent" />
          {outcome && (
            <Part label="Expected outcome">
              <Clamped lines={3}>
                <Markdown text={outcome} />
              </Clamped>
            </Part>
          )}
          <Part label="Rollback">
            {rollback && (
              <Clamped lines={3}>
                <Markdown text={rollback} />
              </Clamped>
            )}
            <WayBack assessment={assessment} />
          </Part>
          <Facts
            facts={review.terms.map(([label, value]) => [
              label,
              <span key={label} className={css.path}>
                {reveal(value)}
              </span>,
            ])}
          />
        </Stack>
      </div>
    </Dialog>
  );
}
