import { useQuery } from "@tanstack/react-query";
import { Code, FileText, GitMerge, Plus, Redo2, RotateCcw, Settings2, Undo2, Workflow } from "lucide-react";
import { type KeyboardEvent, memo, useEffect, useState } from "react";
import { navigate, type RouteOf, useRoute } from "../../shell/router";
import { commands } from "../../bindings";
import {
  Badge,
  Button,
  ErrorNotice,
  IconButton,
  isDeskError,
  Loading,
  Notice,
  Page,
  reveal,
  Spacer,
  TabList,
  TabPanel,
  Tabs,
  toast,
  toastRefusal,
  useAction,
} from "../../kit";
import { useCommands } from "../palette";
import { outlineOf } from "../plan/outline";
import page from "../plan/page.module.css";
import { addStep, stepActions } from "./actions";
import data from "./data/data.module.css";
import { DataPane } from "./data/DataPane";
import { ColumnWatch } from "./data/missing";
import { DocumentView } from "./document/DocumentView";
import { changeAndFocus, focusOn, PANEL_ACTION } from "./focus";
import { GraphView } from "./GraphView";
import { Panel } from "./panel/Panel";
import { SaveDialog } from "./SaveDialog";
import { Session, SessionContext, useEditor, usePlan, useSession } from "./session";
import { SourceView } from "./SourceView";
import { StatusBar } from "./StatusBar";

const VIEWS = [
  { value: "document", label: "Document", icon: FileText },
  { value: "graph", label: "Graph", icon: Workflow },
  { value: "source", label: "Source", icon: Code },
] as const;

type View = (typeof VIEWS)[number]["value"];

const PLANS = { label: "Plans", onOpen: () => navigate({ page: "plans" }) };

export function EditorPage({ route }: { route: RouteOf<"editor"> }) {
  const [opened, setOpened] = useState<{ session?: Session; error?: unknown }>({});
  const [{ plan, step }] = useState(route);
  useEffect(() => {
    const opening = Session.open(plan, step);
    opening.then(
      (session) => setOpened({ session }),
      (error: unknown) => setOpened({ error }),
    );
  }, [plan, step]);
  const { session, error } = opened;
  useEffect(() => {
    void session?.follow();
    return () => session?.close();
  }, [session]);
  if (!session)
    return (
      <Page title="Editor" parent={PLANS}>
        {error ? <ErrorNotice error={error} /> : <Loading />}
      </Page>
    );
  return (
    <SessionContext value={session}>
      <Editor route={route} />
    </SessionContext>
  );
}

function Editor({ route }: { route: RouteOf<"editor"> }) {
  const session = useSession();
  const title = usePlan((plan) => plan.title);
  const hasUnreadSource = useEditor((state) => state.history.present.source?.unread === true);
  const view = hasUnreadSource ? "source" : (route.view ?? "document");
  // The dialog waits for the check, or it would name a problem that has just been put right.
  const saving = useAction(() => session.catchUp(), { inline: true });
  const show = (next: View) => navigate({ ...route, view: next }, { replace: true });
  useEffect(() => {
    const { answer, ...rest } = route;
    if (!answer || useRoute.getState() !== route) return;
    // Taken out of the route, or going back here would give it again.
    navigate(rest, { replace: true });
    if (session.answer(route.step ?? "", answer))
      toast("The answer is in the step. Save the version to use it.");
    else toastRefusal("That step is no longer in the plan.", "Nothing was changed.");
  }, [session, route]);
  useEffect(() => {
    // Without this, the view would change under the cursor the moment that the text can be read.
    if (hasUnreadSource && route.view !== "source") navigate({ ...route, view: "source" }, { replace: true });
  }, [hasUnreadSource, route]);
  const readingView = view === "graph" ? "graph" : "read";
  const close = () =>
    navigate(
      { page: "plan", plan: session.plan, view: readingView, step: session.selected.at(-1) },
      { replace: true },
    );
  useCommands([
    { id: "editor.save", title: "Save version", shortcut: "mod+s", run: () => saving.mutate() },
    { id: "editor.close", title: "Close the editor", run: close },
    ...VIEWS.map(({ value, label }, at) => ({
      id: `editor.${value}`,
      title: `Edit as: ${label}`,
      shortcut: `mod+${at + 1}`,
      run: () => show(value),
    })),
  ]);
  const selectAll = (event: KeyboardEvent) => {
    const isTyping =
      event.target instanceof Element && event.target.closest("input, textarea, [contenteditable]");
    if (event.key !== "a" || !(event.ctrlKey || event.metaKey) || isTyping) return;
    event.preventDefault();
    session.select(outlineOf(session.work.plan).rows.map((row) => row.step.id));
  };
  const actions = (
    <>
      <Button onClick={close}>Close</Button>
      <Button variant="primary" busy={saving.isPending} onClick={() => saving.mutate()}>
        Save version
      </Button>
    </>
  );
  return (
    <Page
      title={reveal(title || "Untitled plan")}
      parent={PLANS}
      meta={<Badge tone="accent">Draft</Badge>}
      actions={actions}
      layout="flush"
    >
      <Tabs value={view} onChange={show}>
        <div className={page.bar}>
          <TabList label="View" tabs={VIEWS} />
          <HistoryButtons />
          <Spacer />
          {view !== "source" && <StepButtons />}
        </div>
        <Notices />
        <div className={page.columns} onKeyDown={selectAll}>
          <div className={data.work}>
            <TabPanel value="document" className={page.panel}>
              <DocumentView />
            </TabPanel>
            <TabPanel value="graph" className={page.panel}>
              <GraphView />
            </TabPanel>
            <TabPanel value="source" className={page.panel}>
              <SourceView />
            </TabPanel>
            {view !== "source" && <DataPane keepsRoom={view === "graph"} />}
          </div>
          {view !== "source" && <Panel />}
        </div>
      </Tabs>
      <StatusBar />
      <ColumnWatch />
      {saving.isSuccess && <SaveDialog view={readingView} onClose={saving.reset} />}
    </Page>
  );
}

function HistoryButtons() {
  const session = useSession();
  const canUndo = useEditor((state) => state.history.past.length > 0);
  const canRedo = useEditor((state) => state.history.future.length > 0);
  const isEdited = useEditor((state) => state.check?.edited === true);
  const discard = useAction(() => commands.plan(session.plan, null), {
    onSuccess: ({ content, version }) => {
      session.replace({ plan: content, base: version.number, source: null });
      toast(`The draft is version ${version.number} again`, { label: "Undo", onSelect: session.undo });
    },
  });
  useCommands([
    { id: "editor.undo", title: "Undo", shortcut: "mod+z", run: session.undo },
    { id: "editor.redo", title: "Redo", shortcut: "mod+shift+z", run: session.redo },
    { id: "editor.discard", title: "Discard all changes", disabled: !isEdited, run: discard.mutate },
  ]);
  return (
    <>
      <IconButton icon={Undo2} label="Undo" disabled={!canUndo} onClick={session.undo} />
      <IconButton icon={Redo2} label="Redo" disabled={!canRedo} onClick={session.redo} />
      <IconButton
        icon={RotateCcw}
        label="Discard all changes"
        disabled={!isEdited}
        onClick={() => discard.mutate()}
      />
    </>
  );
}

function StepButtons() {
  const session = useSession();
  const add = () => addStep(session, session.selected.at(-1));
  const showSettings = () =>
    changeAndFocus(
      () => session.select([]),
      () => PANEL_ACTION,
    );
  useCommands([
    { id: "editor.add", title: "Add step", shortcut: "n", run: add },
    {
      id: "editor.panel",
      title: "Go to the side panel",
      shortcut: "mod+enter",
      run: () => focusOn(PANEL_ACTION),
    },
    { id: "editor.settings", title: "Plan settings: inputs, budget and failures", run: showSettings },
  ]);
  return (
    <>
      <Button variant="ghost" icon={Settings2} onClick={showSettings}>
        Plan settings
      </Button>
      <Button icon={Plus} data-add-step onClick={add}>
        Add step
      </Button>
      <SelectionCommands />
    </>
  );
}

function SelectionCommands() {
  const session = useSession();
  const selected = useEditor((state) => state.selected);
  usePlan((plan) => plan.steps);
  useCommands(
    stepActions(session, selected).map((action) => ({ ...action, title: `Step: ${action.title}` })),
  );
  return null;
}

/** What needs the person's eye: a draft that could not be saved, and a version that arrived. */
const Notices = memo(function Notices() {
  const session = useSession();
  const failure = useEditor((state) => state.failure);
  const base = useEditor((state) => state.history.present.base);
  const latest = useEditor((state) => state.check?.latest);
  // A new version or connection changes the check although the draft is the same.
  useQuery({
    queryKey: [["plans", "settings"], "recheck", session.plan],
    queryFn: () => session.check().then(() => null),
    gcTime: 0,
  });
  const takeOther = useAction(() => commands.draft(session.plan), {
    onSuccess: (draft) => session.adopt(draft),
  });
  const keepThis = useAction(() => session.overwrite());
  const ways =
    isDeskError(failure) && failure.code === "draft_stale" ? (
      <>
        <Button small onClick={() => takeOther.mutate()}>
          Show the other
        </Button>
        <Button small onClick={() => keepThis.mutate()}>
          Keep this one
        </Button>
      </>
    ) : (
      <Button small onClick={() => void session.follow()}>
        Try again
      </Button>
    );
  return (
    <div className={page.notices}>
      <ErrorNotice error={failure} actions={ways} />
      {latest && latest.number > base && (
        <Notice tone="accent" icon={GitMerge}>
          Version {latest.number}, by {reveal(latest.author)}, arrived while you were editing. Saving merges
          it with your changes.
        </Notice>
      )}
    </div>
  );
});
