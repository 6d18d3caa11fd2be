import { ArrowRight } from "lucide-react";
import { useState } from "react";
import { commands, type OutcomeRef, type OutcomeSummary, type StageSummary } from "../../bindings";
import { count, Dialog, ErrorNotice, Loading, reveal, revealAsText } from "../../kit";
import { Grid, widthFor } from "./Grid";
import css from "./outcome.module.css";
import { usePages } from "./usePages";

interface Place {
  funnel: number;
  stage: number;
}

/** How each list came to be. A stage that dropped rows opens them. */
export function Funnels({ summary: { outcome, funnels } }: { summary: OutcomeSummary }) {
  const [opened, setOpened] = useState<Place | null>(null);
  const openedStage = opened && funnels[opened.funnel]?.stages[opened.stage];
  const told = funnels.map(({ stages }) => JSON.stringify(stages));
  return (
    <>
      {funnels.map(
        ({ stages }, funnel) =>
          stages.length > 1 &&
          // Two steps that go through one list share its story.
          told.indexOf(JSON.stringify(stages)) === funnel && (
            <ol key={funnel} className={css.funnel} aria-label="How the list came to be">
              {stages.map((it, stage) => (
                <li key={stage}>
                  {stage > 0 && <ArrowRight />}
                  <button
                    type="button"
                    title={revealAsText(
                      it.dropped > 0 ? `${count(it.dropped, "row")} dropped. ${it.why}` : it.title,
                    )}
                    disabled={it.dropped === 0}
                    onClick={() => setOpened({ funnel, stage })}
                  >
                    <strong>{it.count.toLocaleString("en")}</strong> {stage === 0 ? "from" : "after"} “
                    {reveal(it.title)}”
                  </button>
                </li>
              ))}
            </ol>
          ),
      )}
      {opened && openedStage && (
        <Dropped outcome={outcome} place={opened} stage={openedStage} onClose={() => setOpened(null)} />
      )}
    </>
  );
}

interface DroppedProps {
  outcome: OutcomeRef;
  place: Place;
  stage: StageSummary;
  onClose: () => void;
}

function Dropped({ outcome, place, stage, onClose }: DroppedProps) {
  const { first, error, rowAt, onRange } = usePages(["dropped", outcome, place], (offset, limit) =>
    commands.droppedRows(outcome, place.funnel, place.stage, offset, limit),
  );
  return (
    <Dialog
      title={
        <>
          {count(stage.dropped, "row")} dropped by “{reveal(stage.title)}”
        </>
      }
      description={reveal(stage.why)}
      size={first && first.columns.length > 4 ? "large" : "medium"}
      onClose={onClose}
    >
      <ErrorNotice error={error} />
      {!first && !error && <Loading />}
      {first && (
        <div className={css.dropped}>
          <Grid
            label="Dropped rows"
            columns={first.columns.map((name, at) => ({
              heading: reveal(name),
              width: widthFor([name, ...first.rows.map((row) => row[at] ?? "")]),
            }))}
            total={stage.dropped}
            onRange={onRange}
            rowAt={(index) => {
              const cells = rowAt(index)?.map((cell) => <span title={cell}>{reveal(cell)}</span>);
              return cells && { cells };
            }}
          />
        </div>
      )}
    </Dialog>
  );
}
