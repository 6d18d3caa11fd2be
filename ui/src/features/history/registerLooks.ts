import { CircleCheck, CircleHelp, CircleX, LoaderCircle, Repeat, Undo2, UserCheck } from "lucide-react";
import type { Deed, EffectResult } from "../../bindings";
import type { Look } from "../../kit";

/** `joint` leads on to whom or what it was done to. */
export const DEEDS: Record<Deed, { label: string; joint: string }> = {
  payment: { label: "Payment", joint: " to" },
  refund: { label: "Refund", joint: " to" },
  email: { label: "Email", joint: " to" },
  request: { label: "Request", joint: " to" },
  database_change: { label: "Data change", joint: ":" },
  deletion: { label: "Deletion", joint: ":" },
  permission: { label: "Permission", joint: ":" },
  deployment: { label: "Deployment", joint: ":" },
  command: { label: "Command", joint: ":" },
  model_call: { label: "Model call", joint: ":" },
  file_written: { label: "File written", joint: ":" },
  file_copied: { label: "File copied", joint: ":" },
  file_moved: { label: "File moved", joint: ":" },
  file_deleted: { label: "File deleted", joint: ":" },
};

export const RESULTS: Record<EffectResult, Look> = {
  done: { label: "Done", tone: "good", icon: CircleCheck },
  settled: { label: "Settled", tone: "good", icon: UserCheck },
  failed: { label: "Failed", tone: "danger", icon: CircleX },
  unknown: { label: "Unknown", tone: "serious", icon: CircleHelp },
  undone: { label: "Undone", tone: "neutral", icon: Undo2 },
  under_way: { label: "Under way", tone: "accent", icon: LoaderCircle },
  tried_again: { label: "Tried again", tone: "neutral", icon: Repeat },
};
