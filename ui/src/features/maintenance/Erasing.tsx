import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Eraser } from "lucide-react";
import { useState } from "react";
import { commands, type Erased, type RunView, type Unreached } from "../../bindings";
import {
  Button,
  Checkbox,
  ConfirmDialog,
  count,
  Dialog,
  Field,
  formatDateTime,
  IconButton,
  Input,
  Notice,
  reveal,
  Stack,
  toast,
  useAction,
} from "../../kit";
import { withKey } from "../identity";
import css from "./maintenance.module.css";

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
  // Erasing again reaches what was out of reach before, and names what is left.
  const label = useErasure(view.run) ? "Erase remaining copies…" : "Erase the contents…";
  return (
    <>
      {view.ended_at !== null && <IconButton icon={Eraser} label={label} onClick={() => setIsOpen(true)} />}
      {isOpen && <EraseDialog view={view} onClose={() => setIsOpen(false)} />}
    </>
  );
}

function unreached({ wiped, backups, left }: Erased): Unreached[] {
  const here = [
    !wiped && "The disk is cleared once no run is under way.",
    backups > 0 && `${count(backups, "backup")} may still hold them.`,
  ];
  return [...here.flatMap((what) => (what ? [{ what, path: null }] : [])), ...left];
}

function UnreachedDialog({ copies, onClose }: { copies: Unreached[]; onClose: () => void }) {
  const show = useAction(commands.reveal);
  return (
    <Dialog
      title="The contents are erased here, but not everywhere"
      onClose={onClose}
      footer={
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      }
    >
      <Stack gap={2}>
        {copies.map(({ what, path }) => (
          <Notice
            key={what + (path ?? "")}
            tone="caution"
            actions={
              path && (
                <Button small onClick={() => show.mutate(path)}>
                  Show folder
                </Button>
              )
            }
          >
            <p>{reveal(what)}</p>
            {path && <p className={clsx(css.summary, "muted small")}>{reveal(path)}</p>}
          </Notice>
        ))}
      </Stack>
    </Dialog>
  );
}

function EraseDialog({ view, onClose }: { view: RunView; onClose: () => void }) {
  const [reason, setReason] = useState("");
  const [withBackups, setWithBackups] = useState(false);
  const erase = useAction(
    () => withKey("erase this run's contents", () => commands.eraseRun(view.run, reason, withBackups)),
    {
      inline: true,
      onSuccess: (erased) => {
        if (unreached(erased).length > 0) return;
        toast("Erased, with every copy that Countersign knows of.");
        onClose();
      },
    },
  );
  const copies = erase.data ? unreached(erase.data) : [];
  if (copies.length > 0) return <UnreachedDialog copies={copies} onClose={onClose} />;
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
        <li>
          Gone: what its steps took and gave, its errors, the files kept for undoing it, and the copies in
          requests, goals and tasks.
        </li>
        <li>Kept: what ran, when, how it ended, and all that was signed, such as the plan and its inputs.</li>
        <li>Not touched: what the run wrote or sent, and files that you exported.</li>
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
