import type { CheckKind, Plan, Section, SectionKind } from "../../bindings";

const STANDARD: [SectionKind, string][] = [
  ["objective", "Objective"],
  ["scope", "Scope"],
  ["assumptions", "Assumptions"],
  ["risks", "Risks"],
  ["steps", "Steps"],
  ["tools_required", "Tools required"],
  ["approval_points", "Approval points"],
  ["validation", "Validation"],
  ["rollback", "Rollback or recovery"],
  ["done_condition", "Done condition"],
];

export interface ShownSection {
  key: string;
  section: Section;
  /** Its place in the plan's sections, or where it would go. */
  at: number;
  /** False for one of the ten that the plan does not have. */
  exists: boolean;
  holdsSteps: boolean;
  holdsChecks: CheckKind | null;
}

/** The plan's sections as written, with the missing ones of the ten where they belong. */
export function sectionsOf({ sections }: Pick<Plan, "sections">): ShownSection[] {
  const shown = sections.map((section, at) => ({ section, at, exists: true }));
  STANDARD.forEach(([kind, heading], rank) => {
    if (sections.some((section) => section.kind === kind)) return;
    const before = STANDARD[rank - 1]?.[0];
    const place = shown.findLastIndex(({ section }) => section.kind === before) + 1;
    const at = shown.slice(0, place).filter((it) => it.exists).length;
    shown.splice(place, 0, { section: { kind, heading, body: "" }, at, exists: false });
  });
  const turns = new Map<SectionKind, number>();
  return shown.map((it) => {
    const { kind } = it.section;
    const turn = turns.get(kind) ?? 0;
    turns.set(kind, turn + 1);
    const checks = kind === "assumptions" ? "assumption" : kind === "validation" ? kind : null;
    return {
      ...it,
      key: `${kind}-${turn}`,
      holdsSteps: turn === 0 && kind === "steps",
      holdsChecks: turn === 0 ? checks : null,
    };
  });
}
