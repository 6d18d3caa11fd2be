import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { navigate } from "../../shell/router";
import { commands, type Planning } from "../../bindings";
import { Button, Dialog, ErrorNotice, Loaded, Notice, reveal, Stack, toast, useAction } from "../../kit";
import { ProblemWords } from "../import";
import { FormDialog } from "../questions";
import { Notes } from "./Notes";
import css from "./planner.module.css";
import { show, TOPICS } from "./state";

const close = () => show(null);

/** Follows one planning, and opens its plan when there is one. */
export function ProgressDialog({ id }: { id: string }) {
  const query = useQuery({ queryKey: [TOPICS, "planning", id], queryFn: () => commands.planning(id) });
  const [putOff, setPutOff] = useState<string>();
  const planning = query.data;
  const made = planning?.state === "planned" ? planning.plan : null;
  const isRevision = Boolean(planning?.request.revise);
  useEffect(() => {
    if (!made) return;
    close();
    navigate({ page: "plan", plan: made, view: isRevision ? "changes" : "read" });
  }, [made, isRevision]);

  const form = planning?.state === "asking" ? planning.forms.at(-1) : undefined;
  if (form && putOff !== form.form) return <FormDialog form={form} onClose={() => setPutOff(form.form)} />;
  return (
    <Dialog
      size="medium"
      title={isRevision ? "Revising the plan" : "Making a plan"}
      description={planning && reveal(describe(planning))}
      footer={planning && <Buttons planning={planning} onAnswer={() => setPutOff(undefined)} />}
      onClose={close}
    >
      <Loaded query={query}>
        {(loaded) => (
          <Stack gap={4}>
            <Outcome planning={loaded} />
            <Notes planning={loaded} />
          </Stack>
        )}
      </Loaded>
    </Dialog>
  );
}

function describe({ planner, cost }: Planning) {
  return `${planner} can only read.${Number(cost) > 0 ? ` It has cost ${cost} so far.` : ""}`;
}

function Outcome({ planning: { state, failure, problems } }: { planning: Planning }) {
  if (state === "asking") return <Notice tone="caution">The planner waits for your answers.</Notice>;
  if (state === "cancelled") return <Notice>The planning was cancelled.</Notice>;
  if (state === "interrupted")
    return <Notice tone="serious">Countersign was closed while the planner was at work.</Notice>;
  if (state !== "needs_repair") return <ErrorNotice error={failure} />;
  return (
    <Notice tone="serious" title="The draft has problems that the planner could not repair">
      It cannot be approved or run until you put them right.
      <ul className={css.points}>
        {problems.map((problem, at) => (
          <li key={at}>
            <ProblemWords problem={problem} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}

function Buttons({ planning, onAnswer }: { planning: Planning; onAnswer: () => void }) {
  const { state, plan, request } = planning;
  const end = useAction(async (then: () => void) => commands.cancelPlanning(planning.planning).then(then));
  const resume = useAction(() => commands.resumePlanning(planning.planning));
  const cancelled = () => {
    close();
    toast("The planning was cancelled.");
  };
  const primary = (label: string, onClick: () => void) => (
    <Button variant="primary" onClick={onClick}>
      {label}
    </Button>
  );
  if (state === "needs_repair" && plan)
    return primary("Open in the editor", () => {
      close();
      navigate({ page: "editor", plan });
    });
  if (state === "failed" || state === "cancelled") {
    // A revision's goal is the feedback, which is gathered again.
    const again = { request: request.revise ? { ...request, goal: "" } : request };
    return (
      <>
        <Button onClick={() => end.mutate(close)}>Dismiss</Button>
        {primary("Change and try again", () => end.mutate(() => show(again)))}
      </>
    );
  }
  return (
    <>
      <Button onClick={() => end.mutate(cancelled)}>Cancel the planning</Button>
      {state === "asking" && primary("Answer", onAnswer)}
      {state === "interrupted" && primary("Go on", () => resume.mutate())}
      {state === "working" && <Button onClick={close}>Go on in the background</Button>}
    </>
  );
}
