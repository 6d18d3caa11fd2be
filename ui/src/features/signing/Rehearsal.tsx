import type { UseQueryResult } from "@tanstack/react-query";
import { CircleCheck, CircleHelp, CircleX, Eye, FlaskConical, SkipForward } from "lucide-react";
import type { Rehearsal, RehearsedStep, StepAnswer } from "../../bindings";
import {
  Badge,
  Button,
  Checkbox,
  count,
  EmptyState,
  ErrorNotice,
  LongList,
  RealValues,
  reveal,
  Stack,
  StepRow,
  ValueView,
  VisibleText,
} from "../../kit";
import { answerInEditor, Answers } from "../plan/Answers";
import { type Choosing, closeApproval } from "../approval";
import { Flag } from "./Part";
import { PreviewView } from "./Preview";

interface Props extends Choosing {
  plan: string;
  query: UseQueryResult<Rehearsal>;
  onRehearse: () => void;
}

export function RehearsalView({ plan, query, onRehearse, choices, choose }: Props) {
  const rehearsal = query.data;
  if (!rehearsal || query.isError) {
    return (
      <>
        <ErrorNotice error={query.error} />
        <EmptyState
          icon={FlaskConical}
          title="See it with the real data"
          actions={
            <Button busy={query.isFetching} onClick={onRehearse}>
              Rehearse
            </Button>
          }
        >
          The steps that only read are done for real. The others show what they would do. Nothing is changed
          or sent.
        </EmptyState>
      </>
    );
  }
  return (
    <Stack>
      <Checkbox
        label="Sign for exactly this data"
        hint="If the run reads anything different, it pauses and asks you."
        disabled={query.isFetching}
        checked={choices.binding !== null}
        onChange={(bound) => choose({ binding: bound ? rehearsal.binding : null })}
      />
      <RehearsedSteps
        rehearsal={rehearsal}
        onAnswer={(step, answer) => {
          closeApproval();
          answerInEditor(plan, step, answer);
        }}
      />
    </Stack>
  );
}

interface Answering {
  /** Absent where the plan is at another computer. */
  onAnswer?: (step: string, answer: StepAnswer) => void;
}

export function RehearsedSteps({ rehearsal, onAnswer }: Answering & { rehearsal: Rehearsal }) {
  return (
    <>
      {rehearsal.assumptions.map(([text, holds]) => (
        <Flag key={text} tone={holds ? "good" : "danger"} icon={holds ? CircleCheck : CircleX}>
          {holds ? "Holds" : "Does not hold"}: {reveal(text)}
        </Flag>
      ))}
      <LongList label="Rehearsed steps" items={rehearsal.steps}>
        {(step) => (
          <Rehearsed
            key={step.id}
            {...step}
            onAnswer={onAnswer}
            items={Object.hasOwn(rehearsal.items, step.id) ? rehearsal.items[step.id] : undefined}
          />
        )}
      </LongList>
    </>
  );
}

function Rehearsed({
  id,
  number,
  sentence,
  outcome,
  items,
  onAnswer,
}: RehearsedStep & Answering & { items?: number }) {
  const among = items ? <span className="muted"> · the first of {count(items, "item")}</span> : null;
  const row = {
    number,
    text: (
      <>
        <VisibleText text={sentence} />
        {among}
      </>
    ),
  };
  switch (outcome.kind) {
    case "read":
      return (
        <StepRow
          {...row}
          badges={
            <Badge tone="good" icon={Eye}>
              Read
            </Badge>
          }
          details={
            outcome.output === null ? (
              "It is too large to show here."
            ) : (
              <RealValues>
                <ValueView value={outcome.output} />
              </RealValues>
            )
          }
        />
      );
    case "would_do":
      return (
        <StepRow
          {...row}
          open
          badges={
            <Badge tone="accent" icon={FlaskConical}>
              Would do
            </Badge>
          }
          details={
            outcome.preview && (
              <RealValues>
                <PreviewView preview={outcome.preview} />
              </RealValues>
            )
          }
        />
      );
    case "skipped":
      return <StepRow {...row} badges={<Badge icon={SkipForward}>Would be skipped</Badge>} />;
    case "unknown":
      return (
        <StepRow
          {...row}
          badges={<Badge icon={CircleHelp}>Not known yet</Badge>}
          remarks={<span className="muted">{reveal(outcome.reason)}</span>}
        />
      );
    case "would_fail":
      return (
        <StepRow
          {...row}
          badges={
            <Badge tone="danger" icon={CircleX}>
              Would fail
            </Badge>
          }
          remarks={
            <>
              {reveal(`${outcome.failure.message} ${outcome.failure.hint}`)}
              {onAnswer && <Answers failure={outcome.failure} onAnswer={(answer) => onAnswer(id, answer)} />}
            </>
          }
        />
      );
  }
}
