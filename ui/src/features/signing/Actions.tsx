import { BadgeCheck, Hand, MessageCircleQuestion, Repeat, Split, TriangleAlert, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { PlannedCall, Request, StepAssessment } from "../../bindings";
import {
  Badge,
  Button,
  Checkbox,
  Facts,
  Flag,
  LongList,
  reveal,
  RiskBadge,
  Row,
  Spacer,
  StepRow,
  ValueView,
  VisibleText,
} from "../../kit";
import { type Choosing, workSteps } from "../approval";
import { ApprovalPointBadge } from "../plan/StepBadges";
import { Details } from "./Details";
import css from "./signing.module.css";

/** With no more than this many, there is room for each title, sentence and detail on a line of its own. */
const FEW_STEPS = 6;

/** The steps as they are signed. Each can be left out. */
export function Actions({ request: { assessment }, choices, choose }: Choosing & { request: Request }) {
  const work = workSteps(assessment.steps);
  const chosen = new Set(choices.scope ?? work.map((step) => step.id));
  const include = (id: string, included: boolean) => {
    const scope = work
      .map((step) => step.id)
      .filter((other) => (other === id ? included : chosen.has(other)));
    choose({ scope: scope.length === work.length ? null : scope });
  };

  return (
    <>
      {work.length > 1 && (
        <Row>
          <h3 className={css.label}>Unticked steps are skipped</h3>
          <Spacer />
          <Button small variant="ghost" onClick={() => choose({ scope: choices.scope ? null : [] })}>
            {choices.scope ? "Include all steps" : "Untick all steps"}
          </Button>
        </Row>
      )}
      <LongList label="Exact actions" items={assessment.steps}>
        {(step) => (
          <Action
            key={step.id}
            step={step}
            dense={assessment.steps.length > FEW_STEPS}
            included={chosen.has(step.id)}
            onInclude={(included) => include(step.id, included)}
          />
        )}
      </LongList>
      <Details details={assessment.details} />
    </>
  );
}

export function Action({
  step,
  dense = false,
  included,
  onInclude,
}: {
  step: StepAssessment;
  dense?: boolean;
  included: boolean;
  onInclude?: (included: boolean) => void;
}) {
  const { number, call, undo } = step;
  if (step.kind === "phase") {
    return (
      <StepRow
        number={number}
        text={<strong>{reveal(step.title)}</strong>}
        remarks={<Manner step={step} />}
        badges={step.approval_point && <ApprovalPointBadge />}
      />
    );
  }
  const isTitled = call && step.title !== step.sentence;
  const sentence = <VisibleText text={step.sentence} />;
  const warnings = new Set([call, undo].flatMap((it) => it?.action.warnings ?? []));
  return (
    <StepRow
      lead={
        onInclude && (
          <Checkbox label={`Include step ${number}`} hideLabel checked={included} onChange={onInclude} />
        )
      }
      number={number}
      text={
        <>
          {isTitled && <strong>{reveal(step.title)}</strong>}
          {isTitled && dense && " · "}
          {(dense || !isTitled) && sentence}
          {dense && call && (
            <span className={css.runOn}>
              <Details details={call.details} />
            </span>
          )}
        </>
      }
      struck={!included}
      remarks={
        <>
          {isTitled && !dense && <p className={css.sentence}>{sentence}</p>}
          {call && !dense && <Details details={call.details} />}
          <Manner step={step} />
          {[...warnings].map((warning) => (
            <Flag key={warning} tone="serious" icon={TriangleAlert}>
              {reveal(warning)}
            </Flag>
          ))}
          {undo && (
            <>
              <Flag tone="neutral" icon={Undo2}>
                To undo: <VisibleText text={undo.action.sentence} />
              </Flag>
              <Details details={undo.details} />
            </>
          )}
        </>
      }
      badges={
        <>
          {step.approval_point && <ApprovalPointBadge />}
          {call?.asks && <Badge icon={MessageCircleQuestion}>Asks first</Badge>}
          {step.kind === "manual" && <Badge icon={Hand}>By hand</Badge>}
          {step.reversal === "impossible" && <Badge>No undo</Badge>}
          {step.risk !== "not_assessed" && <RiskBadge short risk={step.risk} />}
        </>
      }
      details={
        call && <Facts facts={[...callFacts("Tool", call), ...(undo ? callFacts("Undone by", undo) : [])]} />
      }
    />
  );
}

/** Whether the step is repeated, conditional or verified, and all else that is set on it. */
function Manner({ step: { for_each, condition, verify, details } }: { step: StepAssessment }) {
  const flags = [
    [Repeat, for_each],
    [Split, condition],
    [BadgeCheck, verify && `To verify: ${verify.action.sentence}`],
  ] as const;
  const set = flags.map(
    ([icon, text], at) =>
      text && (
        <Flag key={at} tone="neutral" icon={icon}>
          <VisibleText text={text} />
        </Flag>
      ),
  );
  return (
    <>
      {set}
      {verify && <Details details={verify.details} />}
      <Details details={details} />
    </>
  );
}

function callFacts(label: string, call: PlannedCall): [string, ReactNode][] {
  return [
    [label, <code>{call.tool}</code>],
    ["With", <ValueView value={call.with} />],
  ];
}
