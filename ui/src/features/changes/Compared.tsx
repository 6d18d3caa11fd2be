import { ArrowDown, ArrowUp } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { commands, type Comparison } from "../../bindings";
import { Row, toastError } from "../../kit";
import { useCommands } from "../palette";
import css from "./ChangesView.module.css";
import { Document } from "./Document";
import { GraphChanges } from "./GraphChanges";
import { isChanged, stepOf } from "./looks";
import type { Pair } from "./queries";
import { howMany, Sentences, Verdict } from "./Summary";
import summary from "./Summary.module.css";

export type Layout = "tracked" | "sides" | "graph";

interface ComparedProps {
  pair: Pair;
  comparison: Comparison;
  /** "version 2, which you last reviewed". */
  since: string;
  layout: Layout;
  onLayout: (layout: Layout) => void;
  selected: string | null;
  onSelect: (step: string | null) => void;
}

/** One comparison: the summary, and below it the changes in the chosen layout. */
export function Compared({ pair, comparison, since, layout, onLayout, selected, onSelect }: ComparedProps) {
  const { plan, from, to } = pair;
  const { parts, changes } = comparison;
  const [wanted, setWanted] = useState<{ part: number } | null>(null);
  const current = useRef(-1);
  useEffect(() => {
    commands.markCompared(plan, from, to).catch(toastError);
  }, [plan, from, to]);

  const visit = (index: number) => {
    const part = parts[index];
    const step = part ? stepOf(part) : null;
    current.current = index;
    if (step !== selected) onSelect(step);
    return step;
  };
  const show = (part: number) => {
    if (part < 0) return;
    if (visit(part) === null && layout === "graph") onLayout("tracked");
    setWanted({ part });
  };
  const isStop = parts.map((part) => isChanged(part) && (layout !== "graph" || part.kind === "step"));
  const next = () => show(isStop.indexOf(true, current.current + 1));
  const previous = () => show(isStop.slice(0, Math.max(0, current.current)).lastIndexOf(true));
  useCommands([
    { id: "changes.next", title: "Next change", icon: ArrowDown, shortcut: "j", run: next },
    { id: "changes.previous", title: "Previous change", icon: ArrowUp, shortcut: "k", run: previous },
  ]);

  const head = (
    <section className={summary.summary} aria-label="Summary">
      <Row wrap className={summary.head}>
        <h2>
          {howMany(comparison)} since {since}
        </h2>
        <Verdict comparison={comparison} />
      </Row>
      <Sentences changes={changes} first={5} onPick={({ part }) => show(part)} />
    </section>
  );
  if (layout === "graph")
    return (
      <GraphChanges
        pair={pair}
        comparison={comparison}
        summary={head}
        selected={selected}
        onSelect={onSelect}
      />
    );
  return (
    <div className={css.scroller}>
      <div className={css.content} data-layout={layout}>
        {head}
        <Document
          parts={parts}
          pair={pair}
          sideBySide={layout === "sides"}
          commentable
          wanted={wanted}
          onFocusPart={visit}
        />
      </div>
    </div>
  );
}
