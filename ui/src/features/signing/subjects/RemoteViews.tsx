import { MessageSquarePlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { RemoteReview } from "../../../bindings";
import { Facts, IconButton, LongList, Markdown, reveal, Stack, TextArea } from "../../../kit";
import { PlanGraph } from "../../graph";
import type { OtherTab } from "../../outcome";
import { findingsOf } from "../../plan/findings";
import { outlineOf } from "../../plan/outline";
import { ReadStep } from "../../plan/ReadStep";
import { sectionsOf } from "../../plan/sections";
import type { Comments } from "../../team";
import { Action } from "../Actions";
import { Consequences } from "../Consequences";
import { Details } from "../Details";
import { RunSteps } from "../RunRequestView";
import css from "../signing.module.css";
import { stepsTab } from "../StepsTab";
import { SentRehearsal } from "./SentRehearsal";

interface Props {
  review: RemoteReview;
  comments: Comments;
  onComments: (comments: Comments) => void;
}

/** The plan behind a request: its steps, its text and its graph. */
export function remoteTabs(props: Props): OtherTab[] {
  const { review } = props;
  const { assessment, content, rehearsal, run, scope } = review;
  const section = (kind: string) => content.sections.find((it) => it.kind === kind)?.body || null;
  const scrolling = (label: string, children: ReactNode) => (
    <Stack className={css.main} tabIndex={0} role="group" aria-label={label}>
      {children}
    </Stack>
  );
  const asks = "What the run asks";
  return [
    ...(run
      ? [
          {
            value: "run",
            label: asks,
            content: scrolling(asks, <RunSteps request={review.outcome ? { ...run, batch: null } : run} />),
          },
        ]
      : []),
    stepsTab(
      <>
        <LongList label="Exact actions" items={assessment.steps}>
          {(step) => <Action key={step.id} step={step} included={scope?.includes(step.id) ?? true} />}
        </LongList>
        <Details details={assessment.details} />
      </>,
      <>
        <Consequences
          summary={section("objective") ?? content.intro}
          assessment={assessment}
          expected_outcome={section("done_condition") ?? section("validation")}
          rollback={section("rollback")}
        />
        <Facts
          facts={review.terms.map(([label, value]) => [
            label,
            <span className={css.path}>{reveal(value)}</span>,
          ])}
        />
      </>,
    ),
    ...(rehearsal && !review.outcome
      ? [
          {
            value: "rehearsal",
            label: "Rehearsal",
            content: scrolling("Rehearsal", <SentRehearsal rehearsal={rehearsal} />),
          },
        ]
      : []),
    { value: "read", label: "Read and comment", content: scrolling("The plan", <Reading {...props} />) },
    { value: "graph", label: "Graph", content: <Graph review={review} /> },
  ];
}

function Graph({ review: { about, content, assessment } }: Pick<Props, "review">) {
  const [selected, setSelected] = useState<string[]>([]);
  return (
    <div className={css.fill}>
      <PlanGraph
        planId={about.request}
        plan={content}
        assessment={assessment}
        selected={selected}
        onSelect={setSelected}
      />
    </div>
  );
}

function Reading({ review: { content, assessment }, comments, onComments }: Props) {
  const outline = outlineOf(content);
  const findings = findingsOf(assessment, undefined);
  const write = (id: string, text: string) => onComments(new Map([...comments, [id, text]]));
  const steps = (
    <LongList label="Steps" items={outline.rows}>
      {(row) => (
        <li key={row.step.id}>
          <ReadStep row={row} outline={outline} findings={findings}>
            <IconButton
              small
              icon={MessageSquarePlus}
              label={`Comment on step ${row.number}`}
              onClick={() => write(row.step.id, comments.get(row.step.id) ?? "")}
            />
          </ReadStep>
          {comments.has(row.step.id) && (
            <div className={css.comment}>
              <TextArea
                autoFocus
                rows={2}
                aria-label={`Your comment on step ${row.number}`}
                placeholder="It goes back with your answer."
                value={comments.get(row.step.id)}
                onValue={(text) => write(row.step.id, text)}
              />
            </div>
          )}
        </li>
      )}
    </LongList>
  );
  return (
    <Stack gap={4}>
      {content.intro && <Markdown text={content.intro} />}
      {sectionsOf(content).map(({ key, section: { heading, body }, holdsSteps, holdsChecks }) => {
        const checks = content.checks.filter((check) => check.kind === holdsChecks);
        return (
          (body.trim() || holdsSteps || checks.length > 0) && (
            <Stack key={key} gap={1}>
              {heading && <h3>{reveal(heading)}</h3>}
              {body && <Markdown text={body} />}
              {checks.map(({ text }, index) => (
                <Markdown key={index} text={text} />
              ))}
              {holdsSteps && steps}
            </Stack>
          )
        );
      })}
    </Stack>
  );
}
