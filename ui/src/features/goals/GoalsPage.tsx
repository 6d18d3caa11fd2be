import { Import, Plus, Target } from "lucide-react";
import { useRef } from "react";
import type { RouteOf } from "../../shell/router";
import { commands } from "../../bindings";
import { Button, EmptyState, Loaded, LongList, Page, useAction } from "../../kit";
import { ensureSetUp } from "../identity";
import { useCommands } from "../palette";
import { beginDraft, GoalForm, useDraft } from "./form/GoalForm";
import { GoalPage } from "./GoalPage";
import { GoalRow } from "./GoalRow";
import { openGoal, useGoals } from "./queries";

/** One byte more than a goal may have, so that the backend says why it is refused. */
const READ_AT_MOST = 1024 * 1024 + 1;

export function GoalsPage({ route: { goal } }: { route: RouteOf<"goals"> }) {
  const draft = useDraft(goal);
  if (draft) return <GoalForm key={goal} id={goal} draft={draft} />;
  return goal ? <GoalPage key={goal} id={goal} /> : <AllGoals />;
}

function AllGoals() {
  const goals = useGoals();
  const picker = useRef<HTMLInputElement>(null);
  const write = useAction(async (file: File | null) => {
    const bytes = file && new Uint8Array(await file.slice(0, READ_AT_MOST).arrayBuffer());
    beginDraft(undefined, await (bytes ? commands.readGoal([...bytes]) : commands.blankGoal()));
  });
  const example = useAction(() => ensureSetUp().then(() => commands.openExampleGoal("escalation-analysis")), {
    onSuccess: openGoal,
  });
  const pick = () => picker.current?.click();
  useCommands([
    { id: "goal.new", title: "New goal", icon: Plus, shortcut: "mod+n", run: () => write.mutate(null) },
    { id: "goal.import", title: "Import a goal…", icon: Import, run: pick },
    { id: "goal.example", title: "Try the example goal", icon: Target, run: () => example.mutate() },
  ]);
  const actions = (
    <>
      <input
        ref={picker}
        hidden
        type="file"
        accept=".yaml,.yml,.json"
        onChange={({ target }) => {
          if (target.files?.[0]) write.mutate(target.files[0]);
          target.value = "";
        }}
      />
      <Button icon={Import} onClick={pick}>
        Import
      </Button>
      <Button variant="primary" icon={Plus} onClick={() => write.mutate(null)}>
        New goal
      </Button>
    </>
  );
  const tryIt = (
    <Button busy={example.isPending} onClick={() => example.mutate()}>
      Try an example: Escalation analysis
    </Button>
  );
  return (
    <Page title="Goals" actions={actions}>
      <Loaded query={goals}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState icon={Target} title="No goals yet" actions={tryIt}>
              A goal says what must become true. Countersign plans and runs it round by round, with your
              approval, until a check or a person says that it is done.
            </EmptyState>
          ) : (
            <LongList label="Goals" items={all}>
              {(goal) => <GoalRow key={goal.goal} goal={goal} />}
            </LongList>
          )
        }
      </Loaded>
    </Page>
  );
}
