import { useQuery } from "@tanstack/react-query";
import { commands, type TaskReply, type TaskView } from "../../bindings";
import { useAction } from "../../kit";
import { withKey } from "../identity";

export function useTasks(ended: boolean) {
  return useQuery({ queryKey: [["tasks", "plans"], "tasks", ended], queryFn: () => commands.tasks(ended) });
}

export function useTask(task: string) {
  return useQuery({ queryKey: [["tasks", "plans"], "task", task], queryFn: () => commands.task(task) });
}

/** The task that goes on by itself once this plan is approved. */
export function useTaskOfPlan(plan: string) {
  return useTasks(false).data?.find((task) => task.waits_as_plan === plan);
}

export function useRemoteAgents() {
  return useQuery({ queryKey: ["settings", "remote-agents"], queryFn: commands.remoteAgents });
}

export function useReply(view: TaskView) {
  const send = (reply: TaskReply) => commands.answerTask(view.task, view.asked_in ?? "", reply);
  return useAction(
    (reply: TaskReply) =>
      reply.kind === "accepted" ? withKey("agree to this schedule", () => send(reply)) : send(reply),
    { inline: true },
  );
}
