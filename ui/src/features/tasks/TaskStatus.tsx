import { Ban, CircleX, Clock } from "lucide-react";
import type { TaskView } from "../../bindings";
import { count, EmptyState, Loading, Section } from "../../kit";
import { Items } from "./Items";
import { hasEnded } from "./looks";
import { PlanPreview, ReviewNotice } from "./PlanPreview";
import { Questions } from "./Questions";
import { Schedule, Selection, Words } from "./replies";
import { Results } from "./Results";

/** What the agent asks now, or else how far the task has come. */
export function TaskStatus({ view }: { view: TaskView }) {
  const ask = view.is_served ? undefined : view.prompt?.ask;
  switch (ask?.kind) {
    case "words":
      return <Words view={view} />;
    case "questions":
      return <Questions view={view} questions={ask.questions} />;
    case "selection":
      return <Selection view={view} {...ask} />;
    case "preview":
      return <PlanPreview view={view} preview={ask.preview} />;
    case "schedule":
      return <Schedule view={view} {...ask} />;
    case undefined:
      return <Progress view={view} />;
  }
}

function Progress({ view }: { view: TaskView }) {
  const { state, found, results, waits_as_plan, peer } = view;
  const isSearching = view.phase === "discovery" && state === "working";
  const why = view.conversation.at(-1)?.text.slice(0, 400);
  if (waits_as_plan) return <ReviewNotice plan={waits_as_plan}>{peer} has sent a plan.</ReviewNotice>;
  return (
    <>
      {state === "working" && !view.trouble && !isSearching && <Loading>Working on it…</Loading>}
      {(state === "held" || state === "asking" || state === "cancelling") && (
        <EmptyState icon={Clock} title={state === "cancelling" ? "Telling the agent to stop" : "Waiting"}>
          {state === "asking" ? `${peer} has yet to answer. Nothing is needed from you.` : why}
        </EmptyState>
      )}
      {hasEnded(view) && state !== "completed" && (
        <EmptyState icon={state === "cancelled" ? Ban : CircleX} title="The task was not finished">
          {why}
        </EmptyState>
      )}
      {isSearching && (
        <Section
          title={`${count(found.length, "item")} found so far`}
          description="You can choose once the search is over."
        >
          <Items items={found} />
        </Section>
      )}
      {(results.length > 0 || state === "completed") && <Results view={view} />}
    </>
  );
}
