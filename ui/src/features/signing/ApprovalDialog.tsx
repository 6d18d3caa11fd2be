import { useState } from "react";
import { navigate } from "../../shell/router";
import { type Choices, commands, type Objection, type Request } from "../../bindings";
import {
  Button,
  Clamped,
  Dialog,
  ErrorNotice,
  Input,
  Loading,
  Markdown,
  Notice,
  reveal,
  Stack,
  Time,
  toast,
  toastError,
  useAction,
  useOnceTrue,
  useTicket,
} from "../../kit";
import { ChangesSummary, useChangesSince } from "../changes";
import { withKey } from "../identity";
import { PolicyStatus, useSigning } from "./PolicyStatus";
import { SendButton } from "./SendButton";
import { Readiness } from "./Readiness";
import { TaskWarnings, useTaskOfPlan } from "../tasks";
import { Actions } from "./Actions";
import css from "./signing.module.css";
import { DEFAULT_CHOICES } from "../approval/choices";
import { Consequences } from "./Consequences";
import { EarlierWork } from "./EarlierWork";
import { InputFields } from "../approval/InputFields";
import { ObjectionDialog } from "./ObjectionDialog";
import { useRequestAsRead, useStartRun } from "../approval/queries";
import { closeApproval, openApproval, type SubjectOf } from "../approval/subject";
import { Terms } from "./Terms";

const close = () => closeApproval("plan");

async function sign(shown: Request, choices: Choices, ticket: string) {
  const { plan, version } = shown;
  return withKey("approve this plan", async () => {
    // A newcomer has just chosen the working folder, which is part of what is signed.
    const now =
      shown.folder === null ? await commands.request(plan, version.number, choices.inputs, null) : shown;
    const { seen } = now.latest_version === shown.latest_version ? now : shown;
    return commands.approve(plan, version.number, choices, seen, ticket);
  });
}

export function ApprovalDialog({ plan, version, inputs, again }: SubjectOf<"plan">) {
  const [choices, setChoices] = useState<Choices>({ ...DEFAULT_CHOICES, inputs, again });
  const [objection, setObjection] = useState<Objection | null>(null);
  const { request, error, isForTheseInputs, newerVersion, hasChanged, readAgain } = useRequestAsRead(
    plan,
    version,
    choices.inputs,
    again ?? null,
  );
  const { data: signing, isPending: isJudging } = useSigning(plan, version, choices);
  const changes = useChangesSince(plan, version);
  // Such a plan is started by its task.
  const task = useTaskOfPlan(plan)?.task;

  const ticket = useTicket();
  const startRun = useStartRun();
  const approve = useAction(
    async ({ shown, andRun }: { shown: Request; andRun: boolean }) => {
      const { approval, state } = await sign(shown, choices, ticket);
      close();
      if (state === "incomplete") toast("Signed. It needs more signatures before it can run.");
      else if (task) navigate({ page: "task", task });
      else if (andRun) await startRun(plan, { approval }).catch(toastError);
      else
        toast("Approved. It can be run from the plan's page.", {
          label: "Open",
          onSelect: () => navigate({ page: "plan", plan }),
        });
    },
    { inline: true },
  );
  const choose = (change: Partial<Choices>) => {
    setChoices((before) => ({ ...before, ...change }));
    approve.reset();
  };

  // It opens whole: nothing is signed before the changes show, and no button moves from under the pointer.
  const hasOpened = useOnceTrue(Boolean(request) && !changes.isPending && !isJudging);
  if (!request || !hasOpened) {
    return (
      <Dialog title="Approve" size="large" onClose={close}>
        {error ? <ErrorNotice error={error} /> : <Loading />}
      </Dialog>
    );
  }

  const canSign =
    isForTheseInputs && !newerVersion && !hasChanged && !request.obstacle && choices.scope?.length !== 0;
  const signButton = (andRun: boolean) => (
    <Button
      variant={andRun || task ? "primary" : "secondary"}
      saves
      disabled={
        !canSign || Boolean(signing?.obstacle) || (approve.isPending && approve.variables.andRun !== andRun)
      }
      busy={approve.isPending && approve.variables.andRun === andRun}
      onClick={() => approve.mutate({ shown: request, andRun })}
    >
      {andRun ? "Approve and run" : "Approve"}
    </Button>
  );
  const footer = (
    <>
      <Input
        className={css.note}
        aria-label="Note"
        placeholder="Add a note"
        value={choices.note}
        onValue={(note) => choose({ note })}
      />
      <Button variant="ghost" disabled={Boolean(newerVersion)} onClick={() => setObjection("reject")}>
        Reject
      </Button>
      <Button
        variant="ghost"
        disabled={Boolean(newerVersion)}
        onClick={() => setObjection("request_changes")}
      >
        Request changes
      </Button>
      <SendButton
        signing={signing}
        name={plan}
        rehearsable
        disabled={!canSign}
        send={(sending) => commands.sendRequest(plan, version, choices, request.seen, sending)}
        onSent={close}
      />
      {signButton(false)}
      {!task && signing?.completes !== false && signButton(true)}
    </>
  );

  return (
    <Dialog
      title={
        <>
          Approve “{reveal(request.version.title)}” <Origin request={request} />
        </>
      }
      size="large"
      flush
      footer={footer}
      onClose={close}
    >
      <Stack gap={2} className={css.opening}>
        <section aria-label="Summary">
          <Clamped lines={2}>
            <Markdown text={request.summary ?? "The plan does not say what it is for."} />
          </Clamped>
        </section>
        {task && <TaskWarnings task={task} />}
        {newerVersion ? (
          <Notice
            tone="serious"
            title={`Version ${newerVersion} arrived while you were reading, so nothing can be signed here.`}
            actions={
              <Button
                small
                onClick={() => void commands.plan(plan, newerVersion).then(openApproval, toastError)}
              >
                Review version {newerVersion}
              </Button>
            }
          />
        ) : hasChanged ? (
          <Notice
            tone="serious"
            title="Something changed while you were reading."
            actions={
              <Button small onClick={readAgain}>
                Show it as it is now
              </Button>
            }
          >
            A connection, a file, the working folder or an earlier run is no longer as shown.
          </Notice>
        ) : (
          <ErrorNotice error={approve.error ?? error ?? request.obstacle} />
        )}
        <ChangesSummary plan={plan} version={version} changes={changes} />
      </Stack>
      <div className={css.columns}>
        <Stack className={css.main}>
          {request.inputs.length > 0 && (
            <div className={css.inputs}>
              <InputFields
                inputs={request.inputs}
                typed={choices.inputs}
                onChange={(inputs) => choose({ inputs, binding: null })}
              />
            </div>
          )}
          {request.earlier && <EarlierWork earlier={request.earlier} choices={choices} choose={choose} />}
          <Actions request={request} choices={choices} choose={choose} />
        </Stack>
        <Stack className={css.side}>
          <PolicyStatus signing={signing} />
          <Consequences request={request} />
          <Readiness request={request} inputs={choices.inputs} />
          <Terms request={request} choices={choices} choose={choose} />
        </Stack>
      </div>
      {objection && (
        <ObjectionDialog
          request={request}
          objection={objection}
          note={choices.note}
          onNote={(note) => choose({ note })}
          onClose={() => setObjection(null)}
          onDone={close}
        />
      )}
    </Dialog>
  );
}

function Origin({ request: { version, asked } }: { request: Request }) {
  return (
    <span className={css.origin}>
      Version {version.number} · {asked ? "asked" : "saved"} by {reveal(asked?.asked_by ?? version.author)}{" "}
      <Time at={asked?.asked_at ?? version.saved_at} />
    </span>
  );
}
