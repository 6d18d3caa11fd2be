import {
  BellRing,
  Bot,
  CalendarClock,
  CircleAlert,
  CircleHelp,
  CirclePause,
  FileClock,
  Hand,
  KeyRound,
  type LucideIcon,
  MailOpen,
  MessageCircleQuestion,
  PenLine,
  Sparkles,
  Target,
  TriangleAlert,
  Unplug,
  UserPlus,
  Users,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { commands, type InboxItem, type OfPlan, type WaitReason } from "../../bindings";
import { IconButton, useAction } from "../../kit";
import { navigate } from "../../shell/router";
import { askToSign, openApproval } from "../approval";
import { DraftDialog } from "../folders";
import { showRuns } from "../history/state";
import { withKey } from "../identity";
import { showPlanner } from "../planner";
import { FormDialog } from "../questions";
import { DismissButton } from "../runs";
import { ScheduleAnswers } from "../schedules";
import { PeerAndPhase } from "../tasks";
import { openTeamFile } from "../team";
import { useInboxQuery } from "./queries";

/** In the order of the page. */
export const SECTIONS = [
  "Problems",
  "Interrupted",
  "Questions for you",
  "Waiting for you",
  "Reminders",
  "From your team",
  "With others",
  "Goals that need you",
  "Schedules",
  "Changed on disk",
] as const;
export type SectionTitle = (typeof SECTIONS)[number];

/** Shows a dialog that outlives the item's row. */
export type ShowDialog = (dialog: (close: () => void) => ReactNode) => void;

interface Look {
  section: SectionTitle;
  icon: LucideIcon;
  /** Stands before the message, in place of who asked. */
  lead?: ReactNode;
  /** Without it, the item is a notice that shows its whole message, and not a row. */
  open?: (show: ShowDialog) => unknown;
  /** The main button. It opens the item, unless there is `act`. */
  verb?: string;
  act?: () => unknown;
  buttons?: ReactNode;
}

const BY_REASON: Partial<Record<WaitReason, Pick<Look, "icon" | "verb">>> = {
  manual_step: { icon: Hand, verb: "Open" },
  questions: { icon: Hand, verb: "Answer" },
  outcome_unknown: { icon: CircleHelp, verb: "Answer" },
  result_missing: { icon: CircleHelp, verb: "Answer" },
  undo_conflict: { icon: CircleHelp, verb: "Answer" },
  file_changed: { icon: CircleHelp, verb: "Answer" },
  sign_in: { icon: KeyRound, verb: "Sign in" },
  approval_voided: { icon: TriangleAlert, verb: "Open" },
  goal_rule: { icon: TriangleAlert, verb: "Open" },
};

function ofPlan({ plan, run, reason }: OfPlan, icon: LucideIcon, verb: string): Look {
  const open = () => navigate(run ? { page: "run", run } : { page: "plan", plan });
  return { section: "Waiting for you", icon, verb, open, ...(reason && BY_REASON[reason]) };
}

async function resume({ run }: OfPlan) {
  if (!run) return;
  await commands.resumeRun(run);
  navigate({ page: "run", run });
}

export function lookOf(item: InboxItem): Look {
  switch (item.kind) {
    case "request":
      return {
        ...ofPlan(item, PenLine, "Review"),
        act: async () => openApproval(await commands.plan(item.plan, null)),
      };
    case "waiting":
      return ofPlan(item, PenLine, "Sign");
    case "with_others":
      return { ...ofPlan({ ...item, reason: null }, Users, "Open"), section: "With others" };
    case "step":
      return {
        section: "Waiting for you",
        icon: Hand,
        verb: "Open",
        open: () => navigate({ page: "step", errand: item.errand }),
      };
    case "locked":
      return {
        section: "From your team",
        icon: KeyRound,
        verb: "Unlock",
        open: () => withKey("read what your team has sent", commands.openLockedFiles),
      };
    case "paused":
      return { ...ofPlan(item, CirclePause, "Resume"), act: () => resume(item) };
    case "interrupted":
      return { ...ofPlan(item, Unplug, "Resume"), section: "Interrupted", act: () => resume(item) };
    case "failures":
      return { ...ofPlan(item, CircleAlert, "Open"), buttons: <DismissButton run={item.id} /> };
    case "earlier_failures":
      return {
        section: "Waiting for you",
        icon: CircleAlert,
        verb: "See all",
        open: () => showRuns({ status: ["failed", "finished_with_failures", "partly_rolled_back"] }),
      };
    case "damaged":
      return { ...ofPlan(item, TriangleAlert, "Check"), act: () => navigate({ page: "settings" }) };
    case "questions":
      return {
        section: "Questions for you",
        icon: MessageCircleQuestion,
        verb: "Answer",
        open: async (show) => {
          const form = (await commands.openForms()).find(({ form }) => form === item.form);
          if (form) show((close) => <FormDialog form={form} onClose={close} />);
        },
      };
    case "task":
      return {
        section: "Questions for you",
        icon: Bot,
        lead: <PeerAndPhase task={item.task} />,
        verb: item.is_stuck ? "Open" : "Answer",
        open: () => navigate({ page: "task", task: item.task }),
      };
    case "planning":
      return {
        section: "Waiting for you",
        icon: Sparkles,
        verb: "Open",
        open: () => showPlanner({ planning: item.planning }),
      };
    case "received":
      return {
        section: "From your team",
        icon: MailOpen,
        verb: "Review",
        open: () => askToSign({ kind: "remote", request: item.request }),
        buttons: <DismissRequest request={item.request} title={item.title} />,
      };
    case "joining":
      return { section: "From your team", icon: UserPlus, open: () => openTeamFile(item.file) };
    case "reminder":
      return { section: "Reminders", icon: BellRing };
    case "goal":
      return {
        section: "Goals that need you",
        icon: Target,
        verb: "Open",
        open: () => navigate({ page: "goals", goal: item.goal }),
      };
    case "schedule":
      return {
        section: "Schedules",
        icon: CalendarClock,
        lead: item.times,
        open: () => navigate({ page: "schedules", schedule: item.schedule }),
        buttons: <ScheduleAnswers schedule={item.schedule} />,
      };
    case "file":
      return {
        section: "Changed on disk",
        icon: FileClock,
        verb: "Review",
        open: async (show) => {
          const file = await commands.linkedFile(item.plan);
          if (file) show((close) => <DraftDialog file={file} onClose={close} />);
        },
      };
    case "maintenance":
      return {
        section: "Problems",
        icon: TriangleAlert,
        verb: "Open the settings",
        act: () => navigate({ page: "settings", section: "data" }),
      };
    case "problem":
      return { section: "Problems", icon: TriangleAlert };
  }
}

/** All that waits for a person, or one section of it. */
export function useInbox(section?: SectionTitle) {
  return useInboxQuery().data?.filter((item) => !section || lookOf(item).section === section) ?? [];
}

function DismissRequest({ request, title }: { request: string; title: string }) {
  const dismiss = useAction(() => commands.dismissRequest(request));
  return <IconButton small icon={X} label={`Dismiss “${title}”`} onClick={() => dismiss.mutate()} />;
}
