import { useState } from "react";
import { type Choices, commands, type Objection, type Request } from "../../../bindings";
import { Button, Notice, reveal, Time, toast, toastError, useOnceTrue, useTicket } from "../../../kit";
import { navigate } from "../../../shell/router";
import { DEFAULT_CHOICES, InputFields, openApproval, type SubjectProps, useStartRun } from "../../approval";
import { ChangesSummary, useChangesSince } from "../../changes";
import { TaskWarnings, useTaskOfPlan } from "../../tasks";
import { Actions } from "../Actions";
import { ApprovalDialog, ShowAgain } from "../ApprovalDialog";
import { Consequences } from "../Consequences";
import { EarlierWork } from "../EarlierWork";
import { ObjectionDialog } from "../ObjectionDialog";
import { usePlanSigning, useRequestAsRead } from "../queries";
import { Readiness } from "../Readiness";
import css from "../signing.module.css";
import { Terms } from "../Terms";

async function sign(shown: Request, choices: Choices, ticket: string) {
  const { plan, version } = shown;
  // A newcomer has just chosen the working folder, which is part of what is signed.
  const now =
    shown.folder === null ? await commands.request(plan, version.number, choices.inputs, null) : shown;
  const { seen } = now.latest_version === shown.latest_version ? now : shown;
  return commands.approve(plan, version.number, choices, seen, ticket);
}

/** A whole version of a plan. */
export function Plan({ subject: { plan, version, inputs, again }, onClose }: SubjectProps<"plan">) {
  const [choices, setChoices] = useState<Choices>({ ...DEFAULT_CHOICES, inputs, again });
  const choose = (change: Partial<Choices>) => setChoices((before) => ({ ...before, ...change }));
  const [objection, setObjection] = useState<Objection | null>(null);
  const { request, error, isForTheseInputs, newerVersion, hasChanged, readAgain } = useRequestAsRead(
    plan,
    version,
    choices.inputs,
    again ?? null,
  );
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
    const { approval, state } = await sign(request, choices, ticket);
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
  const canRun = !task && signing?.completes !== false;
  const note = { value: choices.note, onValue: (note: string) => choose({ note }) };
  const { asked, version: saved } = request;
  const choosing = { choices, choose };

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
        summary: request.summary ?? "The plan does not say what it is for.",
        notices: task && <TaskWarnings task={task} />,
        changes: <ChangesSummary plan={plan} version={version} changes={changes} />,
        premises: (
          <>
            {request.inputs.length > 0 && (
              <div className={css.inputs}>
                <InputFields
                  inputs={request.inputs}
                  typed={choices.inputs}
                  onChange={(inputs) => choose({ inputs, binding: null })}
                />
              </div>
            )}
            {request.earlier && <EarlierWork earlier={request.earlier} {...choosing} />}
          </>
        ),
        outcome: <Actions request={request} {...choosing} />,
        terms: (
          <>
            <Consequences {...request} />
            <Readiness request={request} inputs={choices.inputs} />
            <Terms request={request} {...choosing} />
          </>
        ),
        signing,
        isReady:
          isForTheseInputs &&
          !newerVersion &&
          !hasChanged &&
          !request.obstacle &&
          choices.scope?.length !== 0,
        obstacle: error ?? request.obstacle,
        outdated: newerVersion ? (
          <Newer plan={plan} version={newerVersion} />
        ) : (
          hasChanged && <Changed onReadAgain={readAgain} />
        ),
        chosen: choices,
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
          rehearsable: true,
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
