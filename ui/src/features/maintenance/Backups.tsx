import { open } from "@tauri-apps/plugin-dialog";
import { DatabaseBackup } from "lucide-react";
import { useState } from "react";
import { type Backup, type BackupReason, type MaintenanceStatus, commands } from "../../bindings";
import {
  Button,
  count,
  Field,
  formatDateTime,
  ListRow,
  LongList,
  reveal,
  Row,
  Section,
  Select,
  Stack,
  toast,
  useAction,
} from "../../kit";
import { FolderField } from "../identity";
import { RestoreDialog } from "./RestoreDialog";
import { numbers, Setting } from "./Setting";

const REASONS: Record<BackupReason, string> = {
  daily: "Automatic",
  by_hand: "Made by hand",
  before_restore: "Made before a restore",
};

const keptInWords = (kept: number) => (kept === 0 ? "None: make no backups" : `The last ${kept}`);

export function Backups({ status }: { status: MaintenanceStatus }) {
  const { settings, backups, backup_folder, backup_problem } = status;
  const backUp = useAction(commands.backUp, { onSuccess: () => toast("The backup is made and checked.") });
  const summary = (
    <>
      <p>
        {settings.backups_kept > 0
          ? `One is made each day that Countersign is open. It keeps the last ${settings.backups_kept}.`
          : "No backups are made by themselves."}
      </p>
      <p className="muted">
        {settings.backup_folder
          ? reveal(`They go to ${backup_folder}`)
          : "They are on the same disk as the data. Choose a folder on another, in case this one fails."}
      </p>
    </>
  );
  return (
    <Section
      title="Backups"
      description="A backup holds every plan, signature and run, and your locked key."
      actions={
        <Button busy={backUp.isPending} onClick={() => backUp.mutate()}>
          Back up now
        </Button>
      }
    >
      <Stack gap={2}>
        <Setting settings={settings} summary={summary} problem={backup_problem} what="the backups">
          {(draft, change) => (
            <>
              <Field label="Daily backups to keep">
                <Select
                  options={numbers([0, 3, 7, 14, 30, 90], settings.backups_kept, keptInWords)}
                  value={String(draft.backups_kept)}
                  onChange={(kept) => change({ backups_kept: Number(kept) })}
                />
              </Field>
              <FolderField
                label="Folder for backups"
                hint="Leave it empty to keep them in the data folder. Whoever can read a backup can read every run."
                value={draft.backup_folder ?? ""}
                onChange={(folder) => change({ backup_folder: folder.trim() ? folder : null })}
              />
            </>
          )}
        </Setting>
        <BackupList backups={backups} />
      </Stack>
    </Section>
  );
}

/** The backups, each of which can be restored, and a way to one that lies elsewhere. */
export function BackupList({ backups }: { backups: Backup[] }) {
  const [chosen, setChosen] = useState<{ folder: string; made_at?: string } | null>(null);
  const pick = useAction(() => open({ directory: true, title: "Choose a backup's folder" }), {
    onSuccess: (folder) => folder && setChosen({ folder }),
  });
  return (
    <Stack gap={2}>
      {backups.length > 0 && (
        <LongList label="Backups" items={backups}>
          {(backup) => (
            <ListRow
              key={backup.folder}
              icon={DatabaseBackup}
              title={formatDateTime(backup.made_at)}
              detail={`${REASONS[backup.reason]} · ${count(backup.runs, "run")} · ${(backup.bytes / 1e6).toFixed(1)} MB`}
            >
              <Button small onClick={() => setChosen(backup)}>
                Restore…
              </Button>
            </ListRow>
          )}
        </LongList>
      )}
      <Row>
        <Button small variant="ghost" onClick={() => pick.mutate()}>
          Restore a backup from another folder…
        </Button>
      </Row>
      {chosen && (
        <RestoreDialog folder={chosen.folder} madeAt={chosen.made_at} onClose={() => setChosen(null)} />
      )}
    </Stack>
  );
}
