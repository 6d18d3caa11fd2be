import { useState } from "react";
import { queryClient } from "../../shell/queries";
import { navigate } from "../../shell/router";
import { type Choice, commands, type SaveOutcome } from "../../bindings";
import { Button, ConfirmDialog, count, Dialog, Field, Input, Notice, toast, useAction } from "../../kit";
import { Collisions } from "./Collisions";
import { DraftKeys } from "./DraftKeys";
import { useEditor, useSession } from "./session";
import { ProblemLinks } from "./StatusBar";
import { useProblems } from "./useProblems";

export function SaveDialog({ view, onClose }: { view: "read" | "graph"; onClose: () => void }) {
  const session = useSession();
  const { plan } = session;
  const check = useEditor((state) => state.check);
  const [note, setNote] = useState("");
  const [collided, setCollided] = useState<Extract<SaveOutcome, { outcome: "collided" }> | null>(null);
  const [choices, setChoices] = useState<Record<string, Choice>>({});
  const [wasMerged, setWasMerged] = useState(false);

  const save = useAction(
    async () => {
      const resolution = collided && { version: collided.with.number, choices };
      const result = await commands.saveVersion(plan, await session.save(), note, resolution);
      if (result.outcome === "collided") {
        setChoices({});
        setCollided(result);
      } else if (result.outcome === "merged_with_errors") {
        session.adopt(result.draft);
        setCollided(null);
        setWasMerged(true);
      } else {
        const { saved, merged_with } = result;
        const merged = merged_with === null ? "" : `, together with the changes of version ${merged_with}`;
        toast(
          saved.added
            ? `Saved as version ${saved.version}${merged}`
            : `Nothing differs from version ${saved.version}`,
        );
        queryClient.removeQueries({ queryKey: [["plans", "settings"], "view", plan] });
        navigate({ page: "plan", plan, view: merged_with === null ? view : "changes" }, { replace: true });
      }
    },
    { inline: true },
  );

  const errors = useProblems().filter(({ severity }) => severity === "error");
  if (errors.length > 0) {
    const why = wasMerged
      ? "Your draft now holds the newer version's changes too, and the two do not fit together yet."
      : "Your draft is kept as it is.";
    return (
      <Dialog
        title={`Put ${count(errors.length, "problem")} right first`}
        description={`${why} Choose a problem to go to it.`}
        footer={<Button onClick={onClose}>Back to the draft</Button>}
        onClose={onClose}
      >
        <ProblemLinks problems={errors} onGo={onClose} />
        <DraftKeys />
      </Dialog>
    );
  }
  return (
    <ConfirmDialog
      title={collided ? "You both changed the same thing" : "Save version"}
      description={
        collided &&
        `Version ${collided.with.number} arrived while you were editing. All its other changes are merged with yours, and it stays in the plan's history.`
      }
      size={collided ? "large" : "small"}
      confirm="Save version"
      disabled={collided?.collisions.some(({ key }) => !choices[key])}
      busy={save.isPending}
      error={save.error}
      onConfirm={() => save.mutate()}
      onClose={onClose}
    >
      {collided ? (
        <Collisions
          version={collided.with}
          collisions={collided.collisions}
          choices={choices}
          onChoose={(key, choice) => setChoices({ ...choices, [key]: choice })}
        />
      ) : (
        <>
          <Field label="Note" hint="Tell reviewers what changed, and why.">
            <Input autoFocus value={note} onValue={setNote} />
          </Field>
          {check?.needs_new_approval && (
            <Notice tone="accent">This version needs a new approval. Earlier approvals stop counting.</Notice>
          )}
        </>
      )}
    </ConfirmDialog>
  );
}
