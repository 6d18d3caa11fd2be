import { save } from "@tauri-apps/plugin-dialog";
import { Ban, CircleCheck, Ellipsis, FileOutput, Pause, Pencil, Play } from "lucide-react";
import { useState } from "react";
import { navigate } from "../../shell/router";
import { commands, type GoalView } from "../../bindings";
import {
  ActionDialog,
  Button,
  Field,
  IconButton,
  Menu,
  MenuItem,
  MenuSeparator,
  Notice,
  reveal,
  TextArea,
  toast,
  useAction,
} from "../../kit";
import { ensureSetUp, withKey } from "../identity";
import { beginDraft } from "./form/GoalForm";
import { lookOf } from "./GoalRow";

const DECISIONS = {
  done: {
    title: "Sign that the goal is done",
    description: "It ends for good. What its checks last found is recorded beside your signature.",
    confirm: "Sign",
    note: "How you know (optional)",
    run: (goal: string, note: string) =>
      withKey("sign that it is done", () => commands.completeGoal(goal, note)),
  },
  more: {
    title: "Let the goal go on",
    description: "The planner is given what you write here.",
    confirm: "Go on",
    note: "What is missing, or what to do differently",
    run: commands.resumeGoal,
  },
  cancel: {
    title: "Cancel the goal",
    description: "It ends for good, and its run is stopped. What was done stays done.",
    confirm: "Cancel the goal",
    note: null,
    run: (goal: string) => commands.cancelGoal(goal),
  },
};

type Decision = keyof typeof DECISIONS;

function DecisionDialog({ goal, which, onClose }: { goal: string; which: Decision; onClose: () => void }) {
  const { note: label, run, ...words } = DECISIONS[which];
  const [note, setNote] = useState("");
  return (
    <ActionDialog
      {...words}
      cancel="Not now"
      danger={which === "cancel"}
      action={() => run(goal, note)}
      onClose={onClose}
    >
      {label && (
        <Field label={label}>
          <TextArea autoFocus value={note} onValue={setNote} />
        </Field>
      )}
    </ActionDialog>
  );
}

const hasEnded = ({ status }: GoalView) => status === "completed" || status === "cancelled";

export function GoalActions({ view }: { view: GoalView }) {
  const { goal, status } = view;
  const [deciding, setDeciding] = useState<Decision>();
  const pause = useAction(() => commands.pauseGoal(goal));
  const exportIt = useAction(async () => {
    const filters = [{ name: "YAML", extensions: ["yaml"] }];
    const file = await save({ title: "Export the goal", defaultPath: `${goal}.yaml`, filters });
    if (file !== null) await commands.exportGoal(goal, file).then(() => toast("The goal was saved."));
  });
  const isOpen = !hasEnded(view);
  return (
    <>
      {isOpen && status !== "paused" && (
        <Button icon={Pause} busy={pause.isPending} onClick={() => pause.mutate()}>
          Pause
        </Button>
      )}
      {isOpen && (
        <Button icon={Pencil} onClick={() => beginDraft(goal, view.definition, view.has_begun)}>
          Edit
        </Button>
      )}
      <Menu trigger={<IconButton icon={Ellipsis} label="More about this goal" />}>
        <MenuItem icon={FileOutput} onSelect={() => exportIt.mutate()}>
          Export as YAML…
        </MenuItem>
        <MenuItem icon={CircleCheck} disabled={!isOpen} onSelect={() => setDeciding("done")}>
          Sign that it is done…
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Ban} danger disabled={!isOpen} onSelect={() => setDeciding("cancel")}>
          Cancel the goal…
        </MenuItem>
      </Menu>
      {deciding && <DecisionDialog goal={goal} which={deciding} onClose={() => setDeciding(undefined)} />}
    </>
  );
}

/** Why the goal has stopped, and the button that lets it go on. */
export function Status({ view }: { view: GoalView }) {
  const { goal, stop } = view;
  const [deciding, setDeciding] = useState<Decision>();
  const resume = useAction(() => ensureSetUp().then(() => commands.resumeGoal(goal, "")));
  const { tone, icon } = lookOf(view);
  if (!stop)
    return (
      <Notice tone="accent" title={view.planning ? "It is planning the next round." : "It is at work."}>
        It goes on for as long as Countersign is open, and picks up again after a restart.
      </Notice>
    );
  const { reason, plan, run, waits_for } = stop;
  const button = (label: string, onClick: () => void, isMain = true) => (
    <Button key={label} variant={isMain ? "primary" : "secondary"} onClick={onClick}>
      {label}
    </Button>
  );
  const buttons = () => {
    const isTheirs = Boolean(waits_for);
    const look = run
      ? button("Open the run", () => navigate({ page: "run", run }), isTheirs)
      : plan && button("Review the plan", () => navigate({ page: "plan", plan }), isTheirs);
    if (isTheirs) return look ?? button("Open the inbox", () => navigate({ page: "inbox" }));
    if (reason === "final_review")
      return [
        button("Not yet", () => setDeciding("more"), false),
        button("It is done", () => setDeciding("done")),
      ];
    const takesNote = !plan && (reason === "validation_failed" || reason === "risky_action");
    return (
      <>
        {look}
        <Button
          variant="primary"
          icon={Play}
          onClick={() => (takesNote ? setDeciding("more") : resume.mutate())}
        >
          {view.has_begun ? "Go on" : "Start"}
        </Button>
      </>
    );
  };
  return (
    <>
      <Notice tone={tone} icon={icon} title={reveal(stop.why)} actions={!hasEnded(view) && buttons()}>
        {reveal(stop.to_go_on)}
      </Notice>
      {deciding && <DecisionDialog goal={goal} which={deciding} onClose={() => setDeciding(undefined)} />}
    </>
  );
}
