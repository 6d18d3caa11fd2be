import { Bot, Send } from "lucide-react";
import { useState } from "react";
import { navigate } from "../../shell/router";
import type { TaskSummary } from "../../bindings";
import { Button, ListRow, LongList, reveal, Section, Time } from "../../kit";
import { useCommands } from "../palette";
import { GiveTaskDialog } from "./GiveTaskDialog";
import { hasEnded, PHASES, TaskBadge } from "./looks";
import { useRemoteAgents, useTasks } from "./queries";

/** The unfinished tasks that have no item in the inbox. Nothing until there is an agent or a task. */
export function TasksUnderWay() {
  const unfinished = useTasks(false).data ?? [];
  const tasks = unfinished.filter((task) => !task.needs_person || task.waits_as_plan);
  const canGive = Boolean(useRemoteAgents().data?.length);
  const [isGiving, setGiving] = useState(false);
  const give = () => setGiving(true);
  useCommands(canGive ? [{ id: "give-task", title: "Give a task to an agent", icon: Send, run: give }] : []);
  if (tasks.length === 0 && !canGive) return null;
  return (
    <Section
      title="Tasks with agents"
      description={
        tasks.length === 0 && (unfinished.length ? "No other is under way." : "None is under way.")
      }
      actions={
        canGive && (
          <Button small icon={Send} onClick={give}>
            Give a task
          </Button>
        )
      }
    >
      <TaskList
        label="Tasks with agents"
        tasks={[...tasks].sort((a, b) => Number(b.needs_person) - Number(a.needs_person))}
      />
      {isGiving && <GiveTaskDialog onClose={() => setGiving(false)} />}
    </Section>
  );
}

export function TaskList({ label, tasks }: { label: string; tasks: TaskSummary[] }) {
  if (tasks.length === 0) return null;
  return (
    <LongList label={label} items={tasks}>
      {(task) => <TaskRow key={task.task} task={task} />}
    </LongList>
  );
}

function peerAndPhase(task: TaskSummary) {
  const phase = task.phase && !hasEnded(task) ? ` · ${PHASES[task.phase]}` : "";
  return reveal(`${task.is_served ? "From" : "With"} ${task.peer}${phase}`);
}

/** For the inbox, which has only the task's id. */
export function PeerAndPhase({ task }: { task: string }) {
  const summary = useTasks(false).data?.find((it) => it.task === task);
  return summary && peerAndPhase(summary);
}

function TaskRow({ task }: { task: TaskSummary }) {
  const open = () => navigate({ page: "task", task: task.task });
  return (
    <ListRow icon={Bot} title={reveal(task.title)} detail={peerAndPhase(task)} onOpen={open}>
      <span className="muted small">
        <Time at={task.updated_at} />
      </span>
      <TaskBadge task={task} />
      {task.needs_person && (
        <Button small onClick={open}>
          {task.trouble || task.waits_as_plan ? "Open" : "Answer"}
        </Button>
      )}
    </ListRow>
  );
}
