import { useQuery } from "@tanstack/react-query";
import { Bot, PenLine, Play, Send } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { navigate } from "../../shell/router";
import {
  type Answer,
  commands,
  type RunView,
  type StepView,
  type WaitReason,
  type WaitView,
} from "../../bindings";
import {
  Button,
  ErrorNotice,
  Facts,
  Field,
  Input,
  isDeskError,
  Markdown,
  Notice,
  reveal,
  Row,
  Sentences,
  useAction,
  VisibleText,
} from "../../kit";
import { askToSign, closeApproval } from "../approval";
import { SignInAgain } from "../connections";
import { GoalOfPlan } from "../goals";
import { withKey } from "../identity";
import { useInForce } from "../team";
import { RetryButton } from "./Again";
import { Ask } from "./Ask";
import { StepForm } from "./form/StepForm";
import { HandOver, WithOthers } from "./Holders";
import { SupplyResult } from "./SupplyResult";

const MOST_QUESTIONS = 10;

/** The steps that ask for values. They stand apart from the other waits, since a table needs the page's width. */
export function Forms({ view }: { view: RunView }) {
  const asking = view.waiting.filter((wait) => wait.reason === "questions" && !wait.is_elsewhere);
  return asking.map((wait) => {
    const step = view.steps.find(({ id }) => id === wait.step);
    if (!step) return null;
    const { title, body } = describe(wait, step);
    return (
      <Ask key={wait.step} title={title}>
        {body}
        <StepForm run={view.run} step={wait.step} moment={view.moments}>
          <HandOver run={view.run} wait={wait} />
        </StepForm>
      </Ask>
    );
  });
}

/** All else that the run needs from a person. */
export function Waits({ view }: { view: RunView }) {
  const toSettle = view.waiting.filter(
    (wait) => wait.by_settling && wait.reason !== "questions" && !wait.is_elsewhere,
  );
  const forAgent = view.waiting.find((wait) => wait.reason === "agent_call");
  const signedOut = view.waiting.find((wait) => wait.connection);
  const toSign = view.waiting.filter(
    (wait) => !wait.by_settling && wait.reason !== "agent_call" && !wait.connection,
  );
  return (
    <>
      {toSettle.slice(0, MOST_QUESTIONS).map((wait) => {
        const step = view.steps.find(({ id }) => id === wait.step);
        const key = `${wait.step} ${wait.packet} ${wait.undo}`;
        if (step && wait.reason === "result_missing")
          return (
            <Ask
              key={key}
              title={`What did step ${step.number} give${wait.packet ? ` for item ${wait.packet}` : ""}?`}
            >
              <p className="muted">{reveal(wait.instructions)}</p>
              <SupplyResult run={view.run} wait={wait} />
            </Ask>
          );
        return step && <Question key={key} run={view.run} wait={wait} step={step} />;
      })}
      {toSettle.length > MOST_QUESTIONS && (
        <p className="muted">{toSettle.length - MOST_QUESTIONS} more wait after these.</p>
      )}
      <WithOthers view={view} />
      {toSign.length > 0 && <Signature view={view} waits={toSign} />}
      {signedOut?.connection && (
        <Ask title={`Sign in to ${signedOut.connection} again`}>
          <p>{reveal(signedOut.message)}</p>
          <p className="muted">The run then goes on by itself, and does nothing twice.</p>
          <SignInAgain name={signedOut.connection} />
        </Ask>
      )}
      {forAgent && (
        <Notice icon={Bot} title={reveal(forAgent.message)}>
          There is nothing for you to do. If the agent has gone, cancel the run.
        </Notice>
      )}
    </>
  );
}

function Signature({ view, waits }: { view: RunView; waits: WaitView[] }) {
  const review = () => askToSign({ kind: "run", run: view.run });
  // Once the run no longer waits, there is nothing to sign.
  useEffect(() => () => closeApproval("run"), []);
  const isReplaced = waits.some((wait) => wait.reason === "approval_voided" && !wait.undo);
  // The waits are those that the run stopped with. Whether they still hold is asked as the dialog would ask it.
  const { error } = useQuery({
    queryKey: [["settings", "approvals"], "still waits", view.run, waits],
    queryFn: () => commands.runSigning(view.run, null, null),
    gcTime: 0,
  });
  const resume = useAction(() => commands.resumeRun(view.run));
  const isLarge = waits.every((wait) => wait.reason === "large_payment");
  const signed = useInForce().data?.find(({ is_mine, approval: { approval, run, policy } }) =>
    is_mine && run === view.run
      ? policy.missing + policy.missing_for_large > 0
      : is_mine &&
        isLarge &&
        policy.missing_for_large > 0 &&
        view.approvals.some((it) => it.approval === approval),
  );
  if (isDeskError(error) && error.code === "nothing_to_approve")
    return (
      <Ask title="There is nothing to sign any more">
        <p>
          Since the run stopped, it was signed elsewhere, or a connection that it needs was removed. Put back
          any that is missing, then resume. The run goes on, or says what it lacks.
        </p>
        <Row>
          <Button variant="primary" icon={Play} busy={resume.isPending} onClick={() => resume.mutate()}>
            Resume
          </Button>
        </Row>
      </Ask>
    );
  if (signed)
    return (
      <Ask
        title={`You have signed. It waits for ${signed.approval.policy.yet_to_sign.join(" or ") || "others"}`}
      >
        <Sentences sentences={[...new Set(waits.map((wait) => wait.message))]} />
        <Row>
          <Button icon={Send} onClick={review}>
            Open it to send to others
          </Button>
        </Row>
      </Ask>
    );
  if (waits.some((wait) => wait.reason === "goal_rule"))
    return (
      <Ask title="The plan's goal does not let the run go on">
        <Sentences sentences={waits.map((wait) => wait.message)} />
        <GoalOfPlan plan={view.plan} />
      </Ask>
    );
  if (waits.some((wait) => wait.reason === "file_changed"))
    return (
      <Ask title="Someone changed a file that this run had read">
        <Sentences sentences={waits.map((wait) => wait.message)} />
        <p className="muted">Reading it afresh keeps the change. What is already done is not done again.</p>
        <Row wrap>
          <RetryButton primary run={view.run} label="Read it afresh" />
          <Button onClick={review}>Go ahead without the change</Button>
        </Row>
      </Ask>
    );
  return (
    <Ask
      title={isReplaced ? "The plan was changed during this run" : "The run needs your signature to go on"}
    >
      <Sentences sentences={[...new Set(waits.map((wait) => wait.message))]} />
      <Row>
        {isReplaced ? (
          <Button variant="primary" onClick={() => navigate({ page: "plan", plan: view.plan })}>
            Open the new version
          </Button>
        ) : (
          <Button variant="primary" icon={PenLine} onClick={review}>
            Review and sign
          </Button>
        )}
      </Row>
    </Ask>
  );
}

const ANSWERS: Partial<Record<WaitReason, [Answer, string][]>> = {
  manual_step: [["done", "Mark as done"]],
  outcome_unknown: [
    ["done", "It happened"],
    ["retry", "It did not: try again"],
  ],
  undo_conflict: [
    ["done", "Keep the later change"],
    ["retry", "Undo it anyway"],
  ],
};

function Question({ run, wait, step }: { run: string; wait: WaitView; step: StepView }) {
  const [note, setNote] = useState("");
  const settle = useAction(
    (answer: Answer) => {
      const send = () =>
        commands.settle(run, wait.packet ? `${wait.step}#${wait.packet}` : wait.step, answer, note);
      return wait.needs_signature ? withKey("sign your answer", send) : send();
    },
    { inline: true },
  );
  const { title, body } = describe(wait, step);
  const answers: [Answer, string][] = [...(ANSWERS[wait.reason] ?? []), ["stop", "Stop the run"]];
  const isManual = wait.reason === "manual_step";
  return (
    <Ask title={title}>
      {body}
      <Field label="Note">
        <Input
          value={note}
          onValue={setNote}
          placeholder={isManual ? "What you did or saw, for the record" : "How you checked, for the record"}
        />
      </Field>
      <ErrorNotice error={settle.error} />
      <Row wrap>
        {answers.map(([answer, label]) => (
          <Button
            key={answer}
            variant={isManual && answer === "done" ? "primary" : "secondary"}
            busy={settle.isPending && settle.variables === answer}
            onClick={() => settle.isPending || settle.mutate(answer)}
          >
            {label}
          </Button>
        ))}
        <HandOver run={run} wait={wait} />
      </Row>
    </Ask>
  );
}

function describe(wait: WaitView, step: StepView): { title: ReactNode; body: ReactNode } {
  const { number } = step;
  if (wait.reason === "manual_step" || wait.reason === "questions") {
    const whom = wait.holders.join(" or ") || wait.owner;
    const who = [whom && `For ${whom}`, wait.due && `Due ${wait.due}`, wait.is_late && "Late"]
      .filter(Boolean)
      .join(" · ");
    return {
      title: (
        <>
          Step {number}: {reveal(step.title)}
        </>
      ),
      body: (
        <>
          {(who || wait.reason === "manual_step") && (
            <p className="muted">{reveal(who || "This step is done outside Countersign.")}</p>
          )}
          {wait.instructions && <Markdown text={wait.instructions} />}
        </>
      ),
    };
  }
  if (wait.reason === "undo_conflict")
    return { title: `Undoing step ${number} would lose a later change`, body: <p>{reveal(wait.message)}</p> };
  if (wait.packet > 0) {
    const facts: [string, ReactNode][] = [
      ["What happened", reveal(wait.message)],
      ["How to check", reveal(wait.instructions)],
    ];
    return {
      title: `${wait.undo ? "Was" : "Did"} step ${number} ${wait.undo ? "undone" : "happen"} for item ${wait.packet}?`,
      body: <Facts facts={facts} />,
    };
  }
  const facts: [string, ReactNode][] = [
    [
      "What was tried",
      <>
        {wait.undo && "Undoing this: "}
        <VisibleText text={step.sentence} />
      </>,
    ],
    ["What went wrong", reveal(step.failure?.message ?? wait.message)],
    ["How to check", <VisibleText text={wait.instructions} />],
  ];
  return {
    title: wait.undo ? `Was step ${number} undone?` : `Did step ${number} happen?`,
    body: <Facts facts={facts} />,
  };
}
