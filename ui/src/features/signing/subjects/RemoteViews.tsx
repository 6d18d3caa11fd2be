import { BookOpen, FlaskConical, Hourglass, ListChecks, MessageSquarePlus, Workflow } from "lucide-react";
import { useState } from "react";
import type { RemoteReview } from "../../../bindings";
import {
  IconButton,
  LongList,
  Markdown,
  Notice,
  reveal,
  Row,
  Sentences,
  Stack,
  TabList,
  TabPanel,
  Tabs,
  TextArea,
} from "../../../kit";
import { Action } from "../Actions";
import { Details } from "../Details";
import { RehearsedSteps } from "../Rehearsal";
import { PlanGraph } from "../../graph";
import { findingsOf } from "../../plan/findings";
import { outlineOf } from "../../plan/outline";
import { ReadStep } from "../../plan/ReadStep";
import { sectionsOf } from "../../plan/sections";
import { RunRequestView } from "../RunRequestView";
import type { Comments } from "../../team";
import css from "../signing.module.css";

interface Props {
  review: RemoteReview;
  comments: Comments;
  onComments: (comments: Comments) => void;
}

export function RemoteViews(props: Props) {
  const { about, assessment, content, earlier, rehearsal, run, scope } = props.review;
  const [tab, setTab] = useState(run ? "run" : "actions");
  const [selected, setSelected] = useState<string[]>([]);
  const tabs = [
    ...(run ? [{ value: "run", label: "What the run asks", icon: Hourglass }] : []),
    { value: "actions", label: "Exact actions", icon: ListChecks },
    { value: "read", label: "Read and comment", icon: BookOpen },
    { value: "graph", label: "Graph", icon: Workflow },
    ...(rehearsal ? [{ value: "rehearsal", label: "Rehearsal", icon: FlaskConical }] : []),
  ];
  return (
    <Tabs value={tab} onChange={setTab}>
      <Row>
        <TabList label="What will happen" tabs={tabs} />
      </Row>
      {run && (
        <TabPanel value="run">
          <Stack>
            <RunRequestView request={run} chosen={new Map()} />
          </Stack>
        </TabPanel>
      )}
      <TabPanel value="actions">
        <Stack>
          {earlier && (
            <Notice tone="caution" title="An earlier run has already done this:">
              <Sentences
                sentences={earlier.done.map(
                  (it) =>
                    it.sentence +
                    (it.unknown ? " (tried, with an unknown outcome)" : "") +
                    (it.repeated ? " (will be done again)" : ""),
                )}
              />
            </Notice>
          )}
          <LongList label="Exact actions" items={assessment.steps}>
            {(step) => <Action key={step.id} step={step} included={scope?.includes(step.id) ?? true} />}
          </LongList>
          <Details details={assessment.details} />
        </Stack>
      </TabPanel>
      <TabPanel value="read">
        <Reading {...props} />
      </TabPanel>
      <TabPanel value="graph" className={css.fill}>
        <PlanGraph
          planId={about.request}
          plan={content}
          assessment={assessment}
          selected={selected}
          onSelect={setSelected}
        />
      </TabPanel>
      {rehearsal && (
        <TabPanel value="rehearsal">
          <Stack>
            <RehearsedSteps rehearsal={rehearsal} />
          </Stack>
        </TabPanel>
      )}
    </Tabs>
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
