import { Plus, X } from "lucide-react";
import { memo, useMemo } from "react";

import type { Problem, Reversal, Step } from "../../../bindings";
import { Button, Field, IconButton, Input, RiskBadge, Row, Spacer, Switch, TextArea } from "../../../kit";
import { outlineOf } from "../../plan/outline";
import { useTools } from "../../plan/queries";
import { ProblemList } from "../../plan/StepBadges";
import { spanWords, THEN_WORDS } from "../../plan/words";
import { CallFields, ToolPicker } from "../fields/CallFields";
import { CheckField } from "../fields/FormulaField";
import { SpanField } from "../fields/SpanField";
import { PolicyFields } from "../fields/PolicyFields";
import { ScopeContext } from "../fields/references";
import { useEditor, usePlan, useSession } from "../session";
import { StepMenu } from "../StepMenu";
import { useDraftFindings } from "../useDraftFindings";
import { Needs } from "./Needs";
import css from "./panel.module.css";
import { Owner } from "./Owner";
import { Part } from "./Part";
import { Sample } from "./Sample";
import { Questions } from "./Questions";
import { Stop } from "./Stop";
import { useStep } from "./useStep";
import { Condition, Repeat, Verification } from "./WorkflowSettings";

const NO_PROBLEMS: Problem[] = [];

const UNDO_HINTS: Record<Reversal, string | undefined> = {
  not_needed: "This step changes nothing, so there is nothing to undo.",
  built_in: "Countersign can undo this step by itself.",
  by_hand: "A person does this step, so only a person can undo it.",
  impossible: "This step cannot be undone, unless you add an action that reverses it.",
  planned: "This runs when the step is rolled back. It is shown and signed like any action.",
};

export function StepSettings({ id }: { id: string }) {
  const session = useSession();
  const findings = useDraftFindings();
  const number = usePlan((plan) => outlineOf(plan).byId.get(id)?.number);
  const { needs, isPhase, hasTool, hasUndo, canRepeat, canVerify, canAsk, isRepeated } = useStep(
    id,
    (step) => ({
      needs: step.needs,
      isPhase: step.children.length > 0 && step.tool === null,
      hasTool: step.tool !== null,
      hasUndo: step.undo !== null,
      canAsk: (step.tool === null && step.children.length === 0) || Boolean(step.ask?.length),
      canRepeat:
        step.tool !== null || Boolean(step.ask?.length) || step.children.length > 0 || step.for_each !== null,
      canVerify: step.tool !== null || step.children.length > 0 || step.verify !== null,
      isRepeated: step.for_each !== null,
    }),
  );
  const [facts, problems = NO_PROBLEMS] = [findings.steps.get(id), findings.problems.get(id)];
  const before = useMemo(() => ({ step: id, afterwards: false, problems }), [id, problems]);
  const after = useMemo(() => ({ ...before, afterwards: true }), [before]);
  const under = (field: string) => problems.filter((problem) => problem.field === field);
  const elsewhere = problems.filter(
    ({ field }) =>
      !/^(with\.|ask\.|(undo|verify)\.with\.|(check|for_each|item_key|when|verify\.check)$)/.test(
        field ?? "",
      ),
  );
  if (!needs) return null;
  return (
    <ScopeContext value={before}>
      <div className={css.head}>
        <h2>
          {isPhase ? "Phase" : "Step"} {number}
        </h2>
        {facts && <RiskBadge risk={facts.risk} />}
        <Spacer />
        <StepMenu id={id} label="More about this step" />
        <IconButton
          small
          icon={X}
          label="Close, and show the plan's settings"
          onClick={() => session.select([])}
        />
      </div>
      <div className={css.part}>
        <ProblemList problems={elsewhere} />
        {hasTool && <Stop id={id} />}
        <TextSetting id={id} field="title" label="Title" />
      </div>
      <Doing id={id} isPhase={isPhase} />
      <Sample id={id} />
      {canAsk && <Questions id={id} />}
      {canRepeat && <Repeat id={id} />}
      <Condition id={id} />
      <Needs id={id} needs={needs} />
      <ApprovalPoint id={id} />
      <ScopeContext value={after}>
        <Part title="Check afterwards" hint="The step fails unless this holds.">
          <Check id={id} />
          <ProblemList problems={under("check")} />
          <TextSetting id={id} field="expect" label="Expected result, in words" />
        </Part>
        {canVerify && <Verification id={id} />}
        {(!isPhase || hasUndo) && <Undo id={id} hint={facts && UNDO_HINTS[facts.reversal]} />}
      </ScopeContext>
      {(hasTool || !isPhase || isRepeated) && <Failure id={id} />}
      <div className={css.part}>
        <TextSetting id={id} field="description" label="Notes" />
      </div>
    </ScopeContext>
  );
}

interface TextSettingProps {
  id: string;
  field: "title" | "description" | "expect" | "owner" | "due";
  label: string;
  placeholder?: string;
}

const TextSetting = memo(function TextSetting({ id, field, label, placeholder }: TextSettingProps) {
  const session = useSession();
  const { text } = useStep(id, (step) => ({ text: step[field] }));
  const blank = field === "title" || field === "description" ? "" : null;
  const Control = field === "description" ? TextArea : Input;
  return (
    <Field label={label}>
      <Control
        data-part={field}
        placeholder={placeholder}
        value={text ?? ""}
        onValue={(next) => session.editStep(id, { [field]: next || blank }, field)}
      />
    </Field>
  );
});

const Doing = memo(function Doing({ id, isPhase }: { id: string; isPhase?: boolean }) {
  const session = useSession();
  const {
    tool = null,
    args = {},
    isAssigned,
  } = useStep(id, (step) => ({ tool: step.tool, args: step.with, isAssigned: step.owner !== null }));
  return (
    <Part
      title={isPhase ? "Who answers for it" : "What it does"}
      hint={isPhase ? "If you name someone, they tick the phase off once its steps are done." : undefined}
    >
      {!isPhase && (
        <CallFields
          label="Action"
          field="with"
          orPerson
          call={tool === null ? null : { tool, with: args }}
          onChange={(call, field) =>
            session.editStep(
              id,
              call
                ? { ...call, ...(call.tool !== tool && { owner: null, due: null, ask: undefined }) }
                : { tool: null, with: {} },
              field,
            )
          }
        />
      )}
      {(tool === null || isAssigned) && (
        <div className={css.pair}>
          <Owner id={id} />
          <TextSetting id={id} field="due" label="By when" placeholder="Such as 2027-01-31" />
        </div>
      )}
    </Part>
  );
});

const ApprovalPoint = memo(function ApprovalPoint({ id }: { id: string }) {
  const session = useSession();
  const { approval = false } = useStep(id, (step) => ({ approval: step.approval }));
  return (
    <div className={css.part}>
      <Switch
        label="Approval point"
        hint="The run stops before this step for a signature of its own."
        checked={approval}
        onChange={(next) => session.editStep(id, { approval: next })}
      />
    </div>
  );
});

const Check = memo(function Check({ id }: { id: string }) {
  const session = useSession();
  const { check } = useStep(id, (step) => ({ check: step.check }));
  return (
    <CheckField
      name="check"
      value={check ?? ""}
      onChange={(next, isTyping) =>
        session.editStep(id, { check: next || null }, isTyping ? "check" : undefined)
      }
    />
  );
});

const Undo = memo(function Undo({ id, hint }: { id: string; hint?: string }) {
  const session = useSession();
  const { undo = null } = useStep(id, (step) => ({ undo: step.undo }));
  const change = (next: Step["undo"], field?: string) => session.editStep(id, { undo: next }, field);
  return (
    <Part title="Undoing it" hint={hint}>
      {undo && <CallFields label="Undo action" field="undo.with" call={undo} onChange={change} />}
      <Row>
        {undo ? (
          <Button small icon={X} onClick={() => change(null)}>
            Remove the undo action
          </Button>
        ) : (
          <ToolPicker
            trigger={
              <Button small icon={Plus}>
                Add an undo action
              </Button>
            }
            call={null}
            onChange={change}
          />
        )}
      </Row>
    </Part>
  );
});

const Failure = memo(function Failure({ id }: { id: string }) {
  const session = useSession();
  const {
    policy = null,
    timeout = null,
    tool,
  } = useStep(id, (step) => ({ policy: step.on_failure, timeout: step.timeout, tool: step.tool }));
  const usual = useEditor((state) => state.history.present.plan.on_failure?.then ?? "stop");
  const spec = useTools().find(({ name }) => name === tool);
  return (
    <Part title="When it goes wrong">
      <PolicyFields
        label="If this step fails"
        value={policy}
        inherited={`As the plan says: ${THEN_WORDS[usual].toLowerCase()}`}
        onChange={(next, field) => session.editStep(id, { on_failure: next }, field)}
      />
      {(spec !== undefined || timeout !== null) && (
        <SpanField
          label="Give up after"
          placeholder={spec && `Usually ${spanWords(spec.timeout)}`}
          value={timeout}
          onChange={(next) => session.editStep(id, { timeout: next }, "timeout")}
        />
      )}
    </Part>
  );
});
