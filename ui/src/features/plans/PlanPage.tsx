import { Archive, FileText, GitCompareArrows, History, Pencil, Workflow } from "lucide-react";
import { navigate, type RouteOf } from "../../shell/router";
import type { PlanView } from "../../bindings";
import { Button, Loaded, Notice, Page, reveal, RiskBadge, Spacer, TabList, TabPanel, Tabs } from "../../kit";
import { PlanActions, PlanStatus } from "../approval";
import { ChangesView, useMarkReviewed } from "../changes";
import { CommentsPanel, CommentsToggle } from "../comments";
import { FileNotice } from "../folders";
import { GoalOfPlan } from "../goals";
import { useCommands } from "../palette";
import { AskButton, PlannerNotices } from "../planner";
import { CallsOfPlan, PracticeNotice } from "../runs";
import { PlanSchedules } from "../schedules";
import { GraphView } from "./GraphView";
import { MissingColumns } from "./MissingColumns";
import { useColumnsMissingIn } from "../plan/columns";
import css from "../plan/page.module.css";
import { PlanMenu, setArchived, VersionPicker } from "./PlanMenu";
import { useHasDraft, usePlanView } from "../plan/queries";
import { ReadView } from "./ReadView";

const VIEWS = [
  { value: "read", label: "Read", icon: FileText },
  { value: "graph", label: "Graph", icon: Workflow },
  { value: "changes", label: "Changes", icon: GitCompareArrows },
] as const;

const PLANS = { label: "Plans", onOpen: () => navigate({ page: "plans" }) };

export function PlanPage({ route }: { route: RouteOf<"plan"> }) {
  const query = usePlanView(route.plan, route.version);
  if (query.isSuccess) return <LoadedPlan route={route} view={query.data} />;
  return (
    <Page title="Plan" parent={PLANS}>
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

function LoadedPlan({ route, view }: { route: RouteOf<"plan">; view: PlanView }) {
  const { plan, version, versions, archived } = view;
  const show = (change: Partial<RouteOf<"plan">>) => navigate({ ...route, ...change }, { replace: true });
  const select = (step: string | null | undefined) => show({ step: step ?? undefined });
  const edit = () =>
    navigate({ page: "editor", plan, step: route.step, view: route.view === "graph" ? "graph" : "document" });
  const hasDraft = useHasDraft(plan);
  const missing = useColumnsMissingIn(view);
  const isLatest = version.number === versions.length;
  useMarkReviewed(plan, version.number);
  useCommands([
    { id: "plan.edit", title: "Edit this plan", shortcut: "mod+e", disabled: archived, run: edit },
    ...VIEWS.map(({ value, label }) => ({
      id: `plan.${value}`,
      title: `Show the plan: ${label}`,
      run: () => show({ view: value }),
    })),
  ]);

  return (
    <Page
      title={reveal(version.title)}
      parent={PLANS}
      meta={<RiskBadge risk={view.assessment.risk} />}
      actions={<PlanActions view={view} />}
      layout="flush"
    >
      <Tabs value={route.view ?? "read"} onChange={(next) => show({ view: next })}>
        <div className={css.bar}>
          <TabList label="View" tabs={VIEWS} />
          <VersionPicker view={view} onPick={(number) => show({ version: number })} />
          <Spacer />
          <AskButton view={view} />
          <CommentsToggle />
          {isLatest && !archived && (
            <Button icon={Pencil} onClick={edit}>
              {hasDraft ? "Continue editing" : "Edit"}
            </Button>
          )}
          <PlanMenu view={view} />
        </div>
        <div className={css.notices}>
          {archived && (
            <Notice
              icon={Archive}
              actions={
                <Button small onClick={() => setArchived(plan, false)}>
                  Restore
                </Button>
              }
            >
              This plan is archived, so it cannot be run or edited.
            </Notice>
          )}
          {!isLatest && (
            <Notice
              icon={History}
              actions={
                <Button small onClick={() => show({ version: undefined })}>
                  Show the latest
                </Button>
              }
            >
              This is version {version.number}. The latest is version {versions.length}.
            </Notice>
          )}
          <FileNotice plan={plan} />
          <MissingColumns view={view} missing={missing} />
          <GoalOfPlan plan={plan} />
          <PracticeNotice plan={plan} />
          <PlanStatus view={view} />
          <CallsOfPlan calls={view.agent_calls} />
          <PlanSchedules plan={plan} />
          <PlannerNotices view={view} />
        </div>
        <div className={css.columns}>
          <TabPanel value="read" className={css.panel}>
            <ReadView view={view} missing={missing} selected={route.step} onSelect={select} />
          </TabPanel>
          <TabPanel value="graph" className={css.panel}>
            <GraphView view={view} selected={route.step} onSelect={select} />
          </TabPanel>
          <TabPanel value="changes" className={css.panel}>
            <ChangesView
              plan={plan}
              version={route.version}
              selected={route.step ?? null}
              onSelect={select}
            />
          </TabPanel>
          {route.view !== "changes" && <CommentsPanel plan={plan} version={version.number} />}
        </div>
      </Tabs>
    </Page>
  );
}
