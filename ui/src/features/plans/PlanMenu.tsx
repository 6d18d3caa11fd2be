import {
  Archive,
  ArchiveRestore,
  CalendarClock,
  Check,
  ChevronDown,
  Copy,
  Ellipsis,
  FileOutput,
  FolderOpen,
} from "lucide-react";
import { useState } from "react";
import { commands, type PlanView } from "../../bindings";
import {
  ActionDialog,
  Button,
  IconButton,
  Menu,
  MenuItem,
  MenuSeparator,
  Radios,
  reveal,
  Time,
  toast,
  toastError,
} from "../../kit";
import { useExportPage } from "../changes";
import { NewPlanDialog } from "../editor/NewPlan";
import { FolderField, withKey } from "../identity";
import { PlanFileItems } from "../import";
import { useCommands } from "../palette";
import { ScheduleDialog } from "../schedules";

export function setArchived(plan: string, archived: boolean) {
  const undo = { label: "Undo", onSelect: () => setArchived(plan, false) };
  commands
    .setArchived(plan, archived)
    .then(() => (archived ? toast("Plan archived", undo) : toast("Plan restored")), toastError);
}

export function PlanMenu({ view }: { view: PlanView }) {
  const { plan, archived, version } = view;
  const [dialog, setDialog] = useState<"copy" | "schedule" | "folder" | null>(null);
  const close = () => setDialog(null);
  const copy = { id: "plan.copy", title: "Make a copy…", run: () => setDialog("copy") };
  const folder = { id: "plan.folder", title: "Choose its working folder…", run: () => setDialog("folder") };
  const schedule = { id: "plan.schedule", title: "Schedule it…", run: () => setDialog("schedule") };
  const shelve = {
    id: "plan.archive",
    title: archived ? "Restore plan" : "Archive plan",
    run: () => setArchived(plan, !archived),
  };
  const share = { id: "plan.export", title: "Export as a page…", run: useExportPage(plan, version.number) };
  useCommands([share, copy, schedule, folder, shelve]);
  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label="More about this plan" />}>
        <MenuItem icon={FileOutput} onSelect={share.run}>
          {share.title}
        </MenuItem>
        <MenuItem icon={Copy} onSelect={copy.run}>
          {copy.title}
        </MenuItem>
        <MenuItem icon={CalendarClock} disabled={archived} onSelect={schedule.run}>
          {schedule.title}
        </MenuItem>
        <MenuItem icon={FolderOpen} onSelect={folder.run}>
          {folder.title}
        </MenuItem>
        <PlanFileItems view={view} />
        <MenuSeparator />
        <MenuItem icon={archived ? ArchiveRestore : Archive} onSelect={shelve.run}>
          {shelve.title}
        </MenuItem>
      </Menu>
      {dialog === "copy" && (
        <NewPlanDialog
          from="copy"
          original={{ plan, version: version.number, title: version.title }}
          onClose={close}
        />
      )}
      {dialog === "schedule" && <ScheduleDialog plan={plan} onClose={close} />}
      {dialog === "folder" && <FolderDialog view={view} onClose={close} />}
    </>
  );
}

const FOLDERS = [
  { value: "shared", label: "The working folder that all plans share" },
  { value: "own", label: "A folder of its own" },
] as const;

function FolderDialog({ view, onClose }: { view: PlanView; onClose: () => void }) {
  const [which, setWhich] = useState<"shared" | "own">(view.has_own_folder ? "own" : "shared");
  const [folder, setFolder] = useState(view.has_own_folder ? (view.folder ?? "") : "");
  const save = () =>
    withKey("change the working folder", () =>
      commands.setPlanFolder(view.plan, which === "own" ? folder : null),
    );
  return (
    <ActionDialog
      title="Working folder"
      description="The plan's files and commands stay inside this folder. An approval names the folder, so a change needs a new one."
      confirm="Use this folder"
      disabled={which === "own" && !folder.trim()}
      action={save}
      onClose={onClose}
    >
      <Radios label="Which folder" value={which} options={FOLDERS} onChange={setWhich} />
      {which === "own" && <FolderField label="Folder" value={folder} onChange={setFolder} />}
    </ActionDialog>
  );
}

export function VersionPicker({
  view,
  onPick,
}: {
  view: PlanView;
  onPick: (version: number | undefined) => void;
}) {
  const shown = view.version.number;
  const trigger = (
    <Button variant="ghost">
      Version {shown}
      <ChevronDown />
    </Button>
  );
  return (
    <Menu trigger={trigger} align="start">
      {view.versions.toReversed().map(({ number, author, saved_at, note }, age) => (
        <MenuItem key={number} onSelect={() => onPick(age === 0 ? undefined : number)}>
          <Check visibility={number === shown ? undefined : "hidden"} />
          <div className="truncate">
            Version {number}
            {age === 0 && " (latest)"}
            <p className="muted small truncate">
              {reveal(author)}, <Time at={saved_at} />
              {note && reveal(`: ${note}`)}
            </p>
          </div>
        </MenuItem>
      ))}
    </Menu>
  );
}
