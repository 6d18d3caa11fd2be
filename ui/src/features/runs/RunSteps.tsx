import { useQuery } from "@tanstack/react-query";
import { BadgeCheck, EyeOff, FileBox } from "lucide-react";
import { createContext, type ReactNode, use, useState } from "react";
import {
  type ArtifactRef,
  commands,
  type RunView,
  type Settled,
  type StepStatus,
  type StepView,
} from "../../bindings";
import {
  Badge,
  Button,
  count,
  Dialog,
  Facts,
  formatDateTime,
  formatDuration,
  Loaded,
  LongList,
  RealValues,
  reveal,
  Section,
  StatusBadge,
  StepRow,
  Switch,
  useNow,
  ValueView,
  VisibleText,
} from "../../kit";
import { answerInEditor, Answers } from "../plan/Answers";
import { AgainButton } from "./Again";
import { AgentCalls } from "./AgentCalls";
import { MomentContext, Packets } from "./Packets";
import { PacketProgress } from "../plan";
import css from "./runs.module.css";

/** The plan that takes the answers to its steps' stops. */
export const AnswersGoTo = createContext<string | null>(null);

const MANY_STEPS = 20;
const QUIET: StepStatus[] = ["pending", "completed", "undone"];

export function RunSteps({ view }: { view: RunView }) {
  const [onlyNotable, setOnlyNotable] = useState(false);
  const work = view.steps.filter((step) => step.kind !== "phase");
  const canRunAgain = view.ended_at !== null && !view.continued_by;
  const done = work.filter((step) => step.status === "completed").length;
  const shown = onlyNotable ? work.filter((step) => !QUIET.includes(step.status)) : view.steps;
  return (
    <Section
      title={
        <>
          Steps{" "}
          <span className="muted">
            · {done} of {work.length} done
          </span>
        </>
      }
      actions={
        work.length > MANY_STEPS && (
          <Switch
            label="Only what is under way or went wrong"
            checked={onlyNotable}
            onChange={setOnlyNotable}
          />
        )
      }
    >
      {shown.length > 0 ? (
        <LongList label="Steps" items={shown}>
          {(step) => <RunStep key={step.id} run={view.run} step={step} canRunAgain={canRunAgain} />}
        </LongList>
      ) : (
        <p className="muted">No step is under way, and none went wrong.</p>
      )}
    </Section>
  );
}

interface RunStepProps {
  /** Absent for a step inside a packet. */
  run?: string;
  step: StepView;
  open?: boolean;
  canRunAgain?: boolean;
}

export function RunStep({ run, step, open, canRunAgain }: RunStepProps) {
  const { failure, status } = step;
  const plan = use(AnswersGoTo);
  const isPast = status === "completed" || status === "undone";
  const isInPacket = step.repeated && !step.packets;
  const remarks = (
    <>
      {step.kind === "tool" && step.sentence !== step.title && (
        <p className="muted">
          <VisibleText text={step.sentence} />
        </p>
      )}
      {step.packets && (
        <div className={css.packets}>
          <PacketProgress counts={step.packets} />
        </div>
      )}
      {failure &&
        status !== "outcome_unknown" &&
        (isPast ? (
          <p className="muted">Earlier: {reveal(failure.message)}</p>
        ) : (
          <>
            <p className={css.failure}>{reveal(`${failure.message} ${failure.hint}`)}</p>
            {plan !== null && (
              <Answers failure={failure} onAnswer={(answer) => answerInEditor(plan, step.id, answer)} />
            )}
          </>
        ))}
      {step.reason && <p>{reveal(step.reason)}</p>}
      {step.retry_at && <NextTry at={step.retry_at} attempts={step.attempts} />}
      {!step.retry_at && step.attempts > 1 && <p>Tried {step.attempts} times.</p>}
      {step.kept_from && <p>Done in the earlier run, and not again.</p>}
      {step.settled && <p>{reveal(settledInWords(step.settled, step.asks))}</p>}
      {step.agent_calls.length > 0 && (
        <AgentCalls
          label={`What the agent did before it reported step ${step.number}`}
          calls={step.agent_calls}
        />
      )}
      {step.is_supplied && <p>Its reply was lost, so a person supplied its result.</p>}
      {step.parts.length > 0 && (
        <LongList label={`What the model did in step ${step.number}`} items={[...step.parts.entries()]}>
          {([at, part]) => <RunStep key={at} step={{ ...part, number: `${step.number}.${at + 1}` }} />}
        </LongList>
      )}
    </>
  );
  return (
    <StepRow
      roomy
      open={open}
      number={step.number}
      text={<span className={css.title}>{reveal(step.title)}</span>}
      remarks={remarks}
      badges={
        <>
          {step.kind === "tool" && <Took step={step} />}
          {step.settled?.reported && <Badge icon={EyeOff}>Reported, not observed</Badge>}
          {step.verification[0]?.status === "completed" && <Badge icon={BadgeCheck}>Verified</Badge>}
          {(!isInPacket || status === "waiting") && <StatusBadge status={status} />}
          {run && canRunAgain && (
            <span className={css.again}>
              {status !== "pending" && !isInPacket && (
                <AgainButton run={run} step={step.id} number={step.number} />
              )}
            </span>
          )}
        </>
      }
      details={
        run && step.packets ? (
          <Packets run={run} step={step.id} />
        ) : (
          step.kind === "tool" && status !== "pending" && hasValues(step) && <Details step={step} />
        )
      }
    />
  );
}

function hasValues(step: StepView) {
  return Boolean(step.input ?? step.input_artifact ?? step.output ?? step.output_artifact);
}

function settledInWords({ by, answer, note, reported, in_place_of }: Settled, asks: boolean) {
  if (reported) return `${by} says that it did this: “${note}”`;
  const said = { done: "marked it as done", retry: "said to try again", stop: "stopped the run here" }[
    answer
  ];
  const who = in_place_of ? `${by}, in place of ${in_place_of},` : by;
  if (asks) return `${who} answered. ${note}`;
  return note ? `${who} ${said}: “${note}”` : `${who} ${said}.`;
}

function Took({ step: { status, started_at, took } }: { step: StepView }) {
  const isReplayed = use(MomentContext) !== null;
  if (status === "running" && started_at && !isReplayed) return <Elapsed since={started_at} />;
  return took > 0 && <span className={css.took}>{formatDuration(took)}</span>;
}

function Elapsed({ since }: { since: string }) {
  const seconds = Math.floor((useNow(1000) - Date.parse(since)) / 1000);
  return seconds > 0 && <span className={css.took}>{formatDuration(seconds * 1000)}</span>;
}

function NextTry({ at, attempts }: { at: string; attempts: number }) {
  const seconds = Math.ceil((Date.parse(at) - useNow(1000)) / 1000);
  return (
    <p>
      Tried {count(attempts, "time")}.{" "}
      {seconds > 0 ? `The next try is in ${formatDuration(seconds * 1000)}.` : "The next try is due."}
    </p>
  );
}

function Details({ step }: { step: StepView }) {
  const shown = (what: string, value: unknown, artifact: ArtifactRef | null): [string, ReactNode] => [
    what,
    artifact ? (
      <Artifact title={`${what} of step ${step.number}`} artifact={artifact} />
    ) : (
      <ValueView value={value} />
    ),
  ];
  const facts = [
    shown("Input", step.input, step.input_artifact),
    shown("Output", step.output, step.output_artifact),
    ...step.verification
      .filter(hasValues)
      .flatMap((it): [string, ReactNode][] => [
        ["Verified by", reveal(it.sentence)],
        shown("Evidence", it.output, it.output_artifact),
      ]),
  ];
  return (
    <RealValues>
      <Facts facts={step.started_at ? [...facts, ["Started", formatDateTime(step.started_at)]] : facts} />
    </RealValues>
  );
}

/** A value that is too large to show unasked. */
function Artifact({ title, artifact: { name, bytes } }: { title: string; artifact: ArtifactRef }) {
  const [open, setOpen] = useState(false);
  const value = useQuery({
    queryKey: ["artifact", name],
    queryFn: async (): Promise<unknown> => JSON.parse(await commands.artifact(name)),
    enabled: open,
    gcTime: 0,
  });
  const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
  return (
    <>
      <Button small icon={FileBox} onClick={() => setOpen(true)}>
        Open ({size})
      </Button>
      {open && (
        <Dialog title={title} size="large" onClose={() => setOpen(false)}>
          <div className={css.whole}>
            <Loaded query={value}>{(data) => <ValueView value={data} />}</Loaded>
          </div>
        </Dialog>
      )}
    </>
  );
}
