import { useQuery } from "@tanstack/react-query";
import { Eraser } from "lucide-react";
import { useState } from "react";
import { commands, type Erased, type RunView } from "../../bindings";
import {
  Checkbox,
  ConfirmDialog,
  count,
  Field,
  formatDateTime,
  IconButton,
  Input,
  Notice,
  reveal,
  toast,
  useAction,
} from "../../kit";
import { withKey } from "../identity";
import css from "./data.module.css";

function useErasure(run: string) {
  return useQuery({ queryKey: ["runs", "erasure", run], queryFn: () => commands.erasure(run) }).data;
}

export function ErasedNotice({ run }: { run: string }) {
  const erasure = useErasure(run);
  if (!erasure) return null;
  const who = erasure.by ? ` by ${erasure.by}` : "";
  return (
    <Notice icon={Eraser} title={reveal(`Its contents were erased${who} on ${formatDateTime(erasure.at)}.`)}>
      {reveal(erasure.reason)}
    </Notice>
  );
}

export function EraseButton({ view }: { view: RunView }) {
  const [isOpen, setIsOpen] = useState(false);
  const canErase = useErasure(view.run) === null && view.ended_at !== null;
  return (
    <>
      {canErase && <IconButton icon={Eraser} label="Erase the contents…" onClick={() => setIsOpen(true)} />}
      {isOpen && <EraseDialog view={view} onClose={() => setIsOpen(false)} />}
    </>
  );
}

function outcomeInWords({ wiped, backups }: Erased) {
  if (!wiped) return "Erased. The disk is cleared once no run is under way.";
  return backups > 0 ? `Erased here. ${count(backups, "backup")} may still hold the contents.` : "Erased.";
}

function EraseDialog({ view, onClose }: { view: RunView; onClose: () => void }) {
  const [reason, setReason] = useState("");
  const [withBackups, setWithBackups] = useState(false);
  const erase = useAction(
    () => withKey("erase this run's contents", () => commands.eraseRun(view.run, reason, withBackups)),
    {
      inline: true,
      onSuccess: (erased) => {
        toast(outcomeInWords(erased));
        onClose();
      },
    },
  );
  return (
    <ConfirmDialog
      title="Erase this run's contents?"
      description="This cannot be undone, and the run can no longer be rolled back."
      confirm="Sign and erase"
      danger
      busy={erase.isPending}
      error={erase.error}
      onConfirm={erase.mutate}
      onClose={onClose}
    >
      <ul className={css.points}>
        <li>Gone: what its steps took and gave, its error messages, and the files kept for undoing it.</li>
        <li>Kept: what ran, when, how it ended, and all that was signed, such as the plan and its inputs.</li>
        {(view.follows ?? view.continued_by) && (
          <li>The runs linked to it hold copies, and are erased too.</li>
        )}
      </ul>
      <Field label="Reason" hint="It stays in the record, so leave personal data out of it.">
        <Input autoFocus value={reason} onValue={setReason} />
      </Field>
      <Checkbox
        label="Also replace all backups with a fresh one"
        hint="Otherwise the backups made so far still hold the contents."
        checked={withBackups}
        onChange={setWithBackups}
      />
    </ConfirmDialog>
  );
}
