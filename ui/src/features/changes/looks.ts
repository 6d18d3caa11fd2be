import { ArrowUpDown, CircleMinus, CirclePlus, Pencil } from "lucide-react";
import type { Part } from "../../bindings";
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

export function stepOf({ place }: Part) {
  return place.kind === "step" ? place.id : null;
}
