import { useLayoutEffect, useMemo, useState } from "react";
import type { PlanView, RunView } from "../../bindings";
import { Dialog, List, Loaded, reveal, Stack } from "../../kit";
import { PlanGraph } from "../graph";
import { setFolded } from "../plan/folds";
import { outlineOf } from "../plan/outline";
import { usePlanView } from "../plan/queries";
import { RunStep } from "./RunSteps";
import { Packets } from "./Packets";
import { PacketProgress } from "../plan/PacketProgress";
import css from "./runs.module.css";

const NONE: string[] = [];

/** The run on its plan's graph. A step opens to what it did, and a fan-out to its items. */
export function RunGraph({ view }: { view: RunView }) {
  return (
    <Loaded query={usePlanView(view.plan, view.version)}>
      {(plan) => <Graph view={view} plan={plan} />}
    </Loaded>
  );
}

function Graph({ view: { run, steps }, plan: { content, assessment } }: { view: RunView; plan: PlanView }) {
  const [open, setOpen] = useState<string>();
  const progress = useMemo(() => new Map(steps.map((step) => [step.id, step])), [steps]);
  useLayoutEffect(() => {
    const groups = outlineOf(content).rows.filter(
      ({ step }) => step.for_each !== null && step.children.length > 0,
    );
    setFolded(
      run,
      groups.map(({ step }) => step.id),
      true,
    );
  }, [run, content]);
  const step = progress.get(open ?? "");
  return (
    <div className={css.graph}>
      <PlanGraph
        planId={run}
        plan={content}
        assessment={assessment}
        progress={progress}
        selected={NONE}
        onSelect={(ids) => setOpen(ids.at(-1))}
      />
      {step && (
        <Dialog
          title={
            <>
              Step {step.number}: {reveal(step.title)}
            </>
          }
          size="large"
          onClose={() => setOpen(undefined)}
        >
          {step.packets ? (
            <Stack>
              <PacketProgress counts={step.packets} />
              <Packets run={run} step={step.id} />
            </Stack>
          ) : (
            <List label="Step">
              <RunStep open run={run} step={step} />
            </List>
          )}
        </Dialog>
      )}
    </div>
  );
}
