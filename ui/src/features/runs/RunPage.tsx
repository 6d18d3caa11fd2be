import { Link2, Undo2 } from "lucide-react";
import { navigate } from "../../shell/router";
import type { RunView } from "../../bindings";
import { Button, Loaded, Notice, Page, reveal, Sentences, Stack, StatusBadge } from "../../kit";
import { EraseButton, ErasedNotice } from "../maintenance";
import { RunTabs } from "./RunTabs";
import { DismissButton, RetryButton, RetryNotice } from "./Again";
import { UnreportedCalls } from "./AgentCalls";
import { PracticeNotice } from "./PracticeNotice";
import { EvidenceButton } from "../team";
import { AsSignedNotice, AuditSummary } from "./AuditSummary";
import { FilledForms } from "./form/FilledForms";
import { useRun } from "./queries";
import { RunControls } from "./RunControls";
import { RunFacts } from "./RunFacts";
import css from "./runs.module.css";
import { answerInEditor, Answers } from "../plan/Answers";
import { AnswersGoTo, RunSteps } from "./RunSteps";
import { Forms, Waits } from "./Waits";

const RUNS = { label: "Runs", onOpen: () => navigate({ page: "runs" }) };

export function RunPage({ run }: { run: string }) {
  const query = useRun(run);
  const shown = query.isSuccess ? query.data : null;
  return (
    <Page
      title={shown ? reveal(shown.title) : "Run"}
      parent={RUNS}
      meta={shown && <StatusBadge status={shown.status} />}
      actions={
        shown && (
          <>
            {shown.ended_at && <EvidenceButton run={shown.run} />}
            <EraseButton view={shown} />
            <RunControls view={shown} />
          </>
        )
      }
    >
      <Loaded query={query}>
        {(view) => (
          <Stack gap={5}>
            <Forms view={view} />
            <div className={css.columns}>
              <Stack gap={4}>
                <State view={view} />
                {view.as_signed && <AsSignedNotice {...view.as_signed} />}
                <ErasedNotice run={run} />
                {view.can_retry && view.status !== "finished_with_failures" && <RetryNotice view={view} />}
                {!view.ended_at && <PracticeNotice plan={view.plan} />}
                <Links view={view} />
                <Waits view={view} />
                <AnswersGoTo value={askingStep(view) ? null : view.plan}>
                  <RunTabs view={view}>
                    <RunSteps view={view} />
                    <UnreportedCalls calls={view.agent_calls} />
                    <FilledForms view={view} />
                    {view.ended_at && <AuditSummary view={view} />}
                  </RunTabs>
                </AnswersGoTo>
              </Stack>
              <RunFacts view={view} />
            </div>
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}

/** The step that ended the run with a question. Its answers then stand at the top. */
function askingStep({ status, steps }: RunView) {
  return status === "failed"
    ? steps.find((it) => it.status === "failed" && it.failure?.answers?.length)
    : undefined;
}

/** How the run ended, or why it stands still. */
function State({ view }: { view: RunView }) {
  const { status, failure, stopping } = view;
  const cause = failure && reveal(failure.message);
  const dismiss = view.needs_attention && <DismissButton run={view.run} />;
  const asking = askingStep(view);
  switch (status) {
    case "completed":
      return <Notice tone="good" title="The run is complete." />;
    case "finished_with_failures":
      return (
        <Notice
          tone="danger"
          title={cause}
          actions={
            <>
              {view.can_retry && <RetryButton run={view.run} label="Retry the failed ones" />}
              {dismiss}
            </>
          }
        >
          {failure && <p>{reveal(failure.hint)}</p>}
          {view.can_retry && <p>A retry does nothing again that succeeded.</p>}
        </Notice>
      );
    case "failed":
      return (
        <Notice
          tone="danger"
          title={cause ?? "The run failed."}
          actions={
            <>
              <Button small onClick={() => navigate({ page: "plan", plan: view.plan })}>
                Open the plan
              </Button>
              {dismiss}
            </>
          }
        >
          {failure && reveal(failure.hint)}{" "}
          {!view.continued_by &&
            !view.rolling_back &&
            "A new run skips the changes that this one already made."}
          {asking?.failure && (
            <Answers
              failure={asking.failure}
              onAnswer={(answer) => answerInEditor(view.plan, asking.id, answer)}
            />
          )}
        </Notice>
      );
    case "rolled_back":
      return (
        <Notice icon={Undo2} title="The run was rolled back.">
          {cause}
        </Notice>
      );
    case "partly_rolled_back":
      return (
        <Notice tone="serious" icon={Undo2} title="The run was only partly rolled back." actions={dismiss}>
          {cause && <p>{cause}</p>}
          <p>This was not undone:</p>
          <Sentences sentences={view.not_undone} />
        </Notice>
      );
    case "cancelled":
      return <Notice title={cause ?? "The run was cancelled."}>What it had already done stays done.</Notice>;
    case "interrupted":
      return (
        <Notice tone="serious" title="The run was interrupted.">
          The program that ran it stopped. Nothing is lost, and no finished step will be done again.
        </Notice>
      );
    case "paused":
      return <Notice title="The run is paused.">Nothing happens until you resume it.</Notice>;
    case "running":
    case "waiting":
      if (stopping)
        return (
          <Notice
            tone="accent"
            title={stopping === "pause" ? "Pausing after the step that is under way…" : "Stopping…"}
          />
        );
      return (
        view.rolling_back && (
          <Notice tone="caution" icon={Undo2} title="Rolling back, last step first.">
            {cause}
          </Notice>
        )
      );
  }
}

function Links({ view: { follows, continued_by } }: { view: RunView }) {
  const link = (run: string | null, text: string, label: string) =>
    run && (
      <Notice
        icon={Link2}
        actions={
          <Button small onClick={() => navigate({ page: "run", run })}>
            {label}
          </Button>
        }
      >
        {text}
      </Notice>
    );
  return (
    <>
      {link(follows, "This run carries on from an earlier one.", "Open the earlier run")}
      {link(continued_by, "A later run carried on from this one.", "Open the later run")}
    </>
  );
}
