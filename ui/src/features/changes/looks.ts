import { ArrowUpDown, CircleMinus, CirclePlus, Pencil } from "lucide-react";
import type { Comparison, Part } from "../../bindings";
import type { Look } from "../../kit";

export const LOOKS = {
  added: { label: "Added", tone: "good", icon: CirclePlus },
  removed: { label: "Removed", tone: "danger", icon: CircleMinus },
  changed: { label: "Changed", tone: "caution", icon: Pencil },
  moved: { label: "Moved", tone: "accent", icon: ArrowUpDown },
} satisfies Record<string, Look>;

/** What happened to a part. Nothing, for one that is as it was. */
export function happenings({ status, moved }: Part): (keyof typeof LOOKS)[] {
  return [...(status === "same" ? [] : [status]), ...(moved ? (["moved"] as const) : [])];
}

export function isChanged(part: Part) {
  return happenings(part).length > 0;
}

/** A plan that began blank is not being revised: it is being read for the first time. */
export function beganBlank({ parts }: Comparison) {
  return parts.every((part) => part.old_number === null);
}

export function stepOf({ place }: Part) {
  return place.kind === "step" ? place.id : null;
}
