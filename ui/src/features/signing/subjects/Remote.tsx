import { useState } from "react";
import { commands, type RemoteAnswer } from "../../../bindings";
import { Facts, Notice, reveal, Time } from "../../../kit";
import type { SubjectProps } from "../../approval";
import { ChangesSince } from "../../changes/ChangesSummary";
import { answer, type Comments } from "../../team";
import { ApprovalDialog } from "../ApprovalDialog";
import { Consequences } from "../Consequences";
import { useReadOnce } from "../queries";
import css from "../signing.module.css";
import { RemoteViews } from "./RemoteViews";

/** A request from another computer. All that it shows comes from the signed file. */
export function Remote({ subject: { request }, onClose }: SubjectProps<"remote">) {
  const [note, setNote] = useState("");
  const [comments, setComments] = useState<Comments>(new Map());
  const { shown: review, error, isReady } = useReadOnce(() => commands.reviewRequest(request));
  if (!review) return <ApprovalDialog error={error} onClose={onClose} />;

  const { about, content, changes } = review;
  const section = (kind: string) => content.sections.find((it) => it.kind === kind)?.body || null;
  const sign = (how: RemoteAnswer) => () => answer(request, how, note, comments).then(onClose);
  const hasWords = [note, ...comments.values()].some((text) => text.trim());
  return (
    <ApprovalDialog
      onClose={onClose}
      toSign={{
        title: <>Approve “{reveal(about.title)}”</>,
        origin: (
          <>
            Version {about.version} · sent by {reveal(about.from)} <Time at={about.sent_at} />
          </>
        ),
        summary: section("objective") ?? content.intro,
        notices: (
          <>
            {review.note && <Notice>{reveal(`${about.from}: ${review.note}`)}</Notice>}
            {review.record_cut_short && (
              <Notice tone="serious" title="Their record is shorter than an earlier request showed.">
                Unless they restored a backup, part of it was removed. Ask before you sign.
              </Notice>
            )}
          </>
        ),
        changes: changes && (
          <ChangesSince
            since={`version ${changes[0]}, which you last reviewed`}
            comparison={changes[1]}
            pair={{ plan: request, from: changes[0], to: about.version }}
          />
        ),
        outcome: <RemoteViews review={review} comments={comments} onComments={setComments} />,
        terms: (
          <>
            <Consequences
              assessment={review.assessment}
              expected_outcome={section("done_condition") ?? section("validation")}
              rollback={section("rollback")}
            />
            <Facts
              facts={review.terms.map(([label, value]) => [
                label,
                <span className={css.path}>{reveal(value)}</span>,
              ])}
            />
          </>
        ),
        signing: review.signing,
        policyLabel: "Policy, with the signatures when it was sent",
        isReady,
        note: { value: note, onValue: setNote },
        objections: [
          { label: "Only send comments", disabled: !hasWords, sign: sign("comment") },
          { label: "Reject", sign: sign("reject") },
          { label: "Request changes", disabled: !hasWords, sign: sign("request_changes") },
        ],
        approvals: [{ label: "Approve", sign: sign("approve") }],
        purpose: "sign your answer",
      }}
    />
  );
}
