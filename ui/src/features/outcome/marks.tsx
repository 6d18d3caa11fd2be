import { CircleX, Info, Pencil, Plus, Shapes, TriangleAlert } from "lucide-react";
import { useMemo } from "react";
import type { ChangedEffect, EffectRow, OutcomeDifference } from "../../bindings";
import { Badge, type Look } from "../../kit";

/** By row: the values that have changed, or null if it is new. */
export type Differing = ReadonlyMap<number | null, ChangedEffect["values"] | null>;

export function useDiffering(difference: OutcomeDifference | null): Differing {
  return useMemo(() => {
    const { added = [], changed = [] } = difference ?? {};
    return new Map([
      ...added.map((row) => [row, null] as const),
      ...changed.map((it) => [it.row, it.values] as const),
    ]);
  }, [difference]);
}

/** The weightiest thing to know of a row. */
export function markOf(row: EffectRow, differing: Differing): Look | undefined {
  if (row.failure) return { label: "Will fail", tone: "danger", icon: CircleX };
  if (row.concerns.length > 0) return { label: "Concern", tone: "serious", icon: TriangleAlert };
  if (differing.get(row.row)) return { label: "Changed", tone: "accent", icon: Pencil };
  if (differing.has(row.row)) return { label: "New", tone: "accent", icon: Plus };
  if (row.email?.is_odd) return { label: "Differs", tone: "caution", icon: Shapes };
  if (row.notes.length > 0) return { label: "Note", tone: "caution", icon: Info };
}

export function MarkBadge({ mark }: { mark: Look | undefined }) {
  return (
    mark && (
      <Badge tone={mark.tone} icon={mark.icon}>
        {mark.label}
      </Badge>
    )
  );
}
