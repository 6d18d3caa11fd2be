import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef } from "react";
import { commands, type Comparison } from "../../bindings";
import { IconButton, Loaded } from "../../kit";
import { type EdgeMark, type Mark, PlanGraph } from "../graph";
import css from "./ChangesView.module.css";
import { happenings, LOOKS, stepOf } from "./looks";
import { PartCard } from "./PartCard";
import type { Pair } from "./queries";

interface GraphChangesProps {
  pair: Pair;
  comparison: Comparison;
  summary: ReactNode;
  selected: string | null;
  onSelect: (step: string | null) => void;
}

async function overlay({ plan, from, to }: Pair) {
  const [both, before, after] = await Promise.all([
    commands.overlay(plan, from, to),
    commands.plan(plan, from),
    commands.plan(plan, to),
  ]);
  // Of two entries for one step, the graph takes the later.
  const steps = [...before.assessment.steps, ...after.assessment.steps];
  return { plan: both, assessment: { ...after.assessment, steps } };
}

function marksOf({ parts, edges }: Comparison) {
  const marks: Record<string, Mark> = {};
  for (const part of parts) {
    const [step, all] = [stepOf(part), happenings(part)];
    const label = all.map((one) => LOOKS[one].label).join(", ");
    if (step !== null && all[0]) marks[step] = { tone: all[0], label };
  }
  const numbers = Object.fromEntries(parts.map((part) => [stepOf(part) ?? "", part.new_number ?? "–"]));
  const edgeMarks = Object.fromEntries(
    edges.map(({ from, to, status }): [string, EdgeMark] => [
      `${from}>${to}`,
      status === "added" ? "added" : "removed",
    ]),
  );
  return { marks, numbers, edgeMarks };
}

/** The new version's graph, with the removed steps and arrows drawn in. */
export function GraphChanges({ pair, comparison, summary, selected, onSelect }: GraphChangesProps) {
  const drawn = useQuery({
    queryKey: ["settings", "overlay", pair],
    queryFn: () => overlay(pair),
    structuralSharing: false,
  });
  const marks = useMemo(() => marksOf(comparison), [comparison]);
  const chosen = useMemo(() => (selected === null ? [] : [selected]), [selected]);
  const detail = useRef<HTMLElement>(null);
  useEffect(() => {
    detail.current?.scrollIntoView({ block: "nearest" });
  }, [selected]);
  const part = comparison.parts.find((part) => selected !== null && stepOf(part) === selected);
  return (
    <div className={css.columns}>
      <div className={css.beside}>
        {part && (
          <section ref={detail} aria-label="The selected step">
            <PartCard
              key={selected}
              part={part}
              side="both"
              extra={<IconButton small icon={X} label="Close the step" onClick={() => onSelect(null)} />}
            />
          </section>
        )}
        {summary}
      </div>
      <div className={css.graph}>
        <Loaded query={drawn}>
          {(graph) => (
            <PlanGraph
              planId={pair.plan}
              {...graph}
              {...marks}
              selected={chosen}
              onSelect={(ids) => onSelect(ids[0] ?? null)}
            />
          )}
        </Loaded>
      </div>
    </div>
  );
}
