import { Ban, Check, FileText, Play } from "lucide-react";
import { useState } from "react";
import { navigate, type RouteOf } from "../../shell/router";
import { commands, type TaskPhase, type TaskView } from "../../bindings";
import { ActionDialog, Button, Loaded, Notice, Page, reveal, Stack, useAction } from "../../kit";
import { useCommands } from "../palette";
import { Conversation } from "./Conversation";
import { hasEnded, PHASES, TaskBadge } from "./looks";
import { useTask } from "./queries";
import { TaskStatus } from "./TaskStatus";
import css from "./tasks.module.css";

const INBOX = { label: "Inbox", onOpen: () => navigate({ page: "inbox" }) };

export function TaskPage({ route }: { route: RouteOf<"task"> }) {
  const query = useTask(route.task);
  const view = query.data;
  return (
    <Page
      title={view ? reveal(view.title) : "Task"}
      parent={INBOX}
      layout="flush"
      meta={view && <TaskBadge task={view} />}
      actions={view && <Actions view={view} />}
    >
      <Loaded query={query}>
        {(view) => (
          <div className={css.columns}>
            <div className={css.main} tabIndex={0} role="group" aria-label="Task">
              <Stack gap={5}>
                {view.phases.length > 0 && <Marker view={view} />}
                <Trouble view={view} />
                <TaskStatus key={view.asked_in} view={view} />
              </Stack>
            </div>
            <Conversation view={view} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Marker({ view }: { view: TaskView }) {
  const isDone = (phase: TaskPhase) =>
    phase === "work" ? view.state === "completed" : view.passed.includes(phase) && phase !== view.phase;
  return (
    <ol className={css.marker} aria-label="Where the task stands">
      {[...view.phases, "work" as const].map((phase, index) => (
        <li key={phase} aria-current={phase === view.phase ? "step" : undefined} data-done={isDone(phase)}>
          <span className={css.dot} aria-hidden>
            {isDone(phase) ? <Check /> : index + 1}
          </span>
          {PHASES[phase]}
          {isDone(phase) && <span className="sr-only"> (done)</span>}
        </li>
      ))}
    </ol>
  );
}

function Trouble({ view: { task, trouble } }: { view: TaskView }) {
  const retry = useAction(() => commands.retryTask(task));
  if (!trouble) return null;
  const button = trouble.needs_person && (
    <Button small busy={retry.isPending} onClick={() => retry.mutate()}>
      Try again
    </Button>
  );
  return (
    <Notice tone="serious" title={reveal(trouble.message)} actions={button}>
      {trouble.hint}
    </Notice>
  );
}

function Actions({ view }: { view: TaskView }) {
  const { task, plan, run, state } = view;
  const [isAsking, setAsking] = useState(false);
  const givesUp = state === "cancelling";
  const canCancel = !hasEnded(view) && (!givesUp || Boolean(view.trouble));
  const verb = givesUp ? "Give up" : "Cancel the task";
  useCommands(canCancel ? [{ id: "cancel-task", title: verb, icon: Ban, run: () => setAsking(true) }] : []);
  return (
    <>
      {plan && (
        <Button variant="ghost" icon={FileText} onClick={() => navigate({ page: "plan", plan })}>
          Plan
        </Button>
      )}
      {run && (
        <Button variant="ghost" icon={Play} onClick={() => navigate({ page: "run", run })}>
          Run
        </Button>
      )}
      {canCancel && (
        <Button icon={Ban} onClick={() => setAsking(true)}>
          {verb}
        </Button>
      )}
      {isAsking && (
        <ActionDialog
          danger
          title={`${verb}?`}
          description={
            givesUp
              ? "The agent has not confirmed that it stopped, and will not be asked again."
              : "The work stops. What is done already stays done."
          }
          confirm={verb}
          cancel="Keep it"
          action={() => commands.cancelTask(task)}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
