import { PenLine } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "../../shell/router";
import { commands, type TaskPreview, type TaskView } from "../../bindings";
import { Button, Clamped, count, LongList, Notice, reveal, Spacer, StepRow, useAction } from "../../kit";
import { openApproval } from "../approval";
import { Asking } from "./Asking";
import { useTask } from "./queries";

export function PlanPreview({ view: { plan }, preview }: { view: TaskView; preview: TaskPreview }) {
  const { title, steps, duration, warnings } = preview;
  if (!plan) return null;
  return (
    <Asking
      title={reveal(title || "The agent's plan")}
      description={reveal(
        `${count(steps.length, "step")}${duration && `, ${duration}`}. The agent gets no yes until this is signed.`,
      )}
      buttons={
        <>
          <Button variant="ghost" onClick={() => navigate({ page: "plan", plan })}>
            Read, comment or edit
          </Button>
          <Spacer />
          <ReviewButton plan={plan} />
        </>
      }
    >
      <Warnings warnings={warnings} />
      <LongList label="Steps" items={[...steps.entries()]}>
        {([index, step]) => (
          <StepRow
            key={step.id}
            number={`${index + 1}`}
            text={reveal(step.description)}
            badges={<span className="muted small">{reveal(step.duration)}</span>}
          />
        )}
      </LongList>
    </Asking>
  );
}

function Warnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="caution" title="The agent warns">
      <Clamped lines={4}>
        {warnings.map((warning, index) => (
          <p key={index}>{reveal(warning)}</p>
        ))}
      </Clamped>
    </Notice>
  );
}

/** For the approver of a plan that another agent will carry out. */
export function TaskWarnings({ task }: { task: string }) {
  const view = useTask(task).data;
  const ask = view?.is_served ? undefined : view?.prompt?.ask;
  return ask?.kind === "preview" && <Warnings warnings={ask.preview.warnings} />;
}

export function ReviewNotice({ plan, children }: { plan: string; children: ReactNode }) {
  return (
    <Notice tone="caution" icon={PenLine} title={children} actions={<ReviewButton plan={plan} />}>
      Nothing runs until it is signed here.
    </Notice>
  );
}

function ReviewButton({ plan }: { plan: string }) {
  const review = useAction(async () => openApproval(await commands.plan(plan, null)));
  return (
    <Button variant="primary" icon={PenLine} busy={review.isPending} onClick={() => review.mutate()}>
      Review and approve
    </Button>
  );
}
