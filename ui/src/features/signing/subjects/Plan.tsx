import { useState } from "react";
import { type Choices, commands, type Objection } from "../../../bindings";
import {
  Button,
  Facts,
  Notice,
  reveal,
  Time,
  toast,
  toastError,
  useAction,
  useOnceTrue,
  useTicket,
} from "../../../kit";
import { navigate } from "../../../shell/router";
import { defaultChoices, InputFields, openApproval, type SubjectProps, useStartRun } from "../../approval";
import { ChangesSummary, useChangesSince } from "../../changes";
import { ensureSetUp } from "../../identity";
import { OutcomeScreen } from "../../outcome";
import { answerInEditor } from "../../plan/Answers";
import { TaskWarnings, useTaskOfPlan } from "../../tasks";
import { Actions } from "../Actions";
import { ApprovalDialog, ShowAgain } from "../ApprovalDialog";
import { Consequences } from "../Consequences";
import { EarlierWork } from "../EarlierWork";
import { ObjectionDialog } from "../ObjectionDialog";
import { usePlanSigning, useReadOnce, useRequestAsRead } from "../queries";
import { Readiness } from "../Readiness";
import css from "../signing.module.css";
import { STEPS, stepsTab } from "../StepsTab";
import { boundFacts, Terms, termsInWords } from "../Terms";
import { outcomeOfPlan, useOutcome } from "../useOutcome";

/** A whole version of a plan. */
export function Plan(props: SubjectProps<"plan">) {
  const { plan, version, inputs, again } = props.subject;
  // Signatures add up only on the same terms, so it starts from those that already wait for some.
  const { shown, error } = useReadOnce(() => commands.termsSoFar(plan, version));
  if (shown === undefined) return <ApprovalDialog error={error} onClose={props.onClose} />;
  const isSameJob = !again && Object.entries(inputs).every(([name, text]) => shown?.inputs[name] === text);
  return <WithTerms {...props} first={shown && isSameJob ? shown : { ...defaultChoices(), inputs, again }} />;
}

function WithTerms({
  subject: { plan, version, again },
  first,
  onClose,
}: SubjectProps<"plan"> & { first: Choices }) {
  const [chosen, setChosen] = useState(first);
  const choose = (change: Partial<Choices>) => setChosen((before) => ({ ...before, ...change }));
  const [objection, setObjection] = useState<Objection | null>(null);
  const { request, error, isForTheseInputs, newerVersion, hasChanged, readAgain } = useRequestAsRead(
    plan,
    version,
    chosen.inputs,
    again ?? null,
  );
  const outcome = useOutcome(request ? outcomeOfPlan(request, chosen) : null, request?.seen);
  const choices = { ...chosen, outcome: outcome.toSign };
  const { signing, isJudging } = usePlanSigning(plan, version, choices);
  const changes = useChangesSince(plan, version);
  // Such a plan is started by its task.
  const task = useTaskOfPlan(plan)?.task;
  const ticket = useTicket();
  const startRun = useStartRun();

  // Nothing is signed before the changes show.
  const hasOpened = useOnceTrue(Boolean(request) && !changes.isPending && !isJudging);
  if (!request || !hasOpened) return <ApprovalDialog error={error} onClose={onClose} />;

  const approve = async (andRun: boolean) => {
    const { approval, state } = await commands.approve(plan, version, choices, request.seen, ticket);
    onClose();
    if (state === "incomplete") toast("Signed. It needs more signatures before it can run.");
    else if (task) navigate({ page: "task", task });
    else if (andRun) await startRun(plan, { approval }).catch(toastError);
    else
      toast("Approved. It can be run from the plan's page.", {
        label: "Open",
        onSelect: () => navigate({ page: "plan", plan }),
      });
  };
  const canRun = !task && signing?.lets_run !== false;
  const note = { value: choices.note, onValue: (note: string) => choose({ note }) };
  const { asked, version: saved } = request;
  const choosing = { choices, choose };
  const changed = <ChangesSummary plan={plan} version={version} changes={changes} />;
  // How the outcome differs says more than how the steps do, so where it does, those are with the steps.
  const leadsWithSteps = !outcome.screen.isWorking && !outcome.summary?.difference?.sentences.length;
  const premises = (
    <>
      {leadsWithSteps && changed}
      {request.inputs.length > 0 && (
        <div className={css.inputs}>
          <InputFields
            inputs={request.inputs}
            typed={choices.inputs}
            onChange={(inputs) => choose({ inputs })}
          />
        </div>
      )}
      {request.earlier && <EarlierWork earlier={request.earlier} {...choosing} />}
    </>
  );
  const steps = stepsTab(
    <>
      {!leadsWithSteps && changed}
      <Actions request={request} {...choosing} />
    </>,
    <>
      <Consequences {...request} />
      <Readiness request={request} inputs={choices.inputs} />
      <Facts facts={boundFacts(request)} />
    </>,
  );

  return (
    <ApprovalDialog
      onClose={onClose}
      toSign={{
        title: <>Approve “{reveal(saved.title)}”</>,
        origin: (
          <>
            Version {version} · {asked ? "asked" : "saved"} by {reveal(asked?.asked_by ?? saved.author)}{" "}
            <Time at={asked?.asked_at ?? saved.saved_at} />
          </>
        ),
        notices: (
          <>
            {task && <TaskWarnings task={task} />}
            {request.folder === null && <SetUpFirst />}
          </>
        ),
        outcome: (
          <OutcomeScreen
            {...outcome.screen}
            premises={premises}
            otherTabs={[steps]}
            onAnswer={(step, answer) => {
              onClose();
              answerInEditor(plan, step, answer);
            }}
          />
        ),
        terms: {
          words: termsInWords(request, choices, signing),
          form: <Terms request={request} {...choosing} />,
          onChooseSteps: () => outcome.screen.onTab(STEPS),
        },
        unaccepted: outcome.screen.accepting.left,
        signing,
        isReady: outcome.isReady && isForTheseInputs && !newerVersion && !hasChanged,
        obstacle: error ?? request.obstacle,
        outdated: newerVersion ? (
          <Newer plan={plan} version={newerVersion} />
        ) : (
          hasChanged && <Changed onReadAgain={readAgain} />
        ),
        chosen,
        note,
        objections: [
          { label: "Reject", disabled: Boolean(newerVersion), open: () => setObjection("reject") },
          {
            label: "Request changes",
            disabled: Boolean(newerVersion),
            open: () => setObjection("request_changes"),
          },
        ],
        sendable: {
          name: plan,
          send: (sending) => commands.sendRequest(plan, version, choices, request.seen, sending),
        },
        approvals: [
          { label: "Approve", sign: () => approve(false) },
          ...(canRun ? [{ label: "Approve and run", sign: () => approve(true) }] : []),
        ],
        purpose: "approve this plan",
      }}
    >
      {objection && (
        <ObjectionDialog
          request={request}
          objection={objection}
          note={note.value}
          onNote={note.onValue}
          onClose={() => setObjection(null)}
          onDone={onClose}
        />
      )}
    </ApprovalDialog>
  );
}

/** A newcomer has no working folder yet, and the outcome is worked out from its files. */
function SetUpFirst() {
  const setUp = useAction(ensureSetUp);
  return (
    <Notice
      tone="accent"
      title="See what will happen before you sign."
      actions={
        <Button variant="primary" onClick={() => setUp.mutate()}>
          Set up and see it
        </Button>
      }
    >
      That takes your name, a passphrase and a working folder, once.
    </Notice>
  );
}

function Newer({ plan, version }: { plan: string; version: number }) {
  return (
    <Notice
      tone="serious"
      title={`Version ${version} arrived while you were reading, so nothing can be signed here.`}
      actions={
        <Button small onClick={() => void commands.plan(plan, version).then(openApproval, toastError)}>
          Review version {version}
        </Button>
      }
    />
  );
}

function Changed({ onReadAgain }: { onReadAgain: () => void }) {
  return (
    <Notice
      tone="serious"
      title="Something changed while you were reading."
      actions={<ShowAgain onClick={onReadAgain} />}
    >
      A connection, a file, the working folder or an earlier run is no longer as shown.
    </Notice>
  );
}
