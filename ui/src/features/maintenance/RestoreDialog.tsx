import { useState } from "react";
import { queryClient } from "../../shell/queries";
import { navigate } from "../../shell/router";
import { commands, type Restored } from "../../bindings";
import {
  Button,
  ConfirmDialog,
  count,
  Dialog,
  Field,
  formatDateTime,
  Input,
  reveal,
  useAction,
} from "../../kit";
import css from "./maintenance.module.css";

export function RestoreDialog({
  folder,
  madeAt,
  onClose,
}: {
  folder: string;
  madeAt?: string;
  onClose: () => void;
}) {
  const [passphrase, setPassphrase] = useState("");
  const restore = useAction(
    () => commands.restoreBackup(folder, passphrase).finally(() => setPassphrase("")),
    {
      inline: true,
    },
  );
  if (restore.data) return <Outcome restored={restore.data} />;
  return (
    <ConfirmDialog
      title={madeAt ? `Go back to ${formatDateTime(madeAt)}?` : "Go back to this backup?"}
      description={madeAt ? undefined : reveal(folder)}
      confirm="Restore the backup"
      danger
      busy={restore.isPending}
      error={restore.error}
      onConfirm={restore.mutate}
      onClose={() => restore.isPending || onClose()}
    >
      <ul className={css.points}>
        <li>Later plans and runs leave the history. What those runs did in the world stays done.</li>
        <li>Every approval in force is withdrawn, so nothing runs until it is signed again.</li>
        <li>Runs that were unfinished end with their outcome unknown, for a person to settle.</li>
        <li>
          Connections and settings go back too. So do people and policy, but only if the data is damaged.
        </li>
        <li>The data as it is now is kept, and not overwritten.</li>
      </ul>
      <Field label="Passphrase">
        <Input type="password" autoFocus value={passphrase} onValue={setPassphrase} />
      </Field>
    </ConfirmDialog>
  );
}

function Outcome({
  restored: { withdrawn, unknown, lost, unerased, set_aside, was_damaged },
}: {
  restored: Restored;
}) {
  const goOn = () => {
    if (was_damaged) return void commands.restart();
    navigate({ page: "inbox" });
    void queryClient.resetQueries();
  };
  const footer = (
    <Button type="submit" variant="primary">
      {was_damaged ? "Restart Countersign" : "Go to the inbox"}
    </Button>
  );
  return (
    <Dialog title="The backup is restored" footer={footer} onSubmit={goOn} onClose={goOn}>
      <ul className={css.points}>
        <li>Withdrawn: {count(withdrawn.length, "approval")}.</li>
        <li>Ended with an unknown outcome: {count(unknown.length, "run")}.</li>
        {lost > 0 && (
          <li>Left the history: {count(lost, "later run")}. Check before you approve the same work again.</li>
        )}
        {unerased.length > 0 && (
          <li>Erased contents are back, and need erasing again: {unerased.join(", ")}.</li>
        )}
        {set_aside && <li>The data as it was is kept in {reveal(set_aside)}</li>}
      </ul>
    </Dialog>
  );
}
