import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type AgentStatus, commands, type SettingsEdit, type Wish } from "../../bindings";
import { ConfirmDialog, Loaded, reveal, Stack, Switch, toast, useAction } from "../../kit";
import css from "./agents.module.css";

interface Props {
  status: AgentStatus;
  connects: boolean;
  onClose: () => void;
}

/** Shows the change to the agent's settings files, and makes exactly that change. */
export function ChangeDialog({ status, connects, onClose }: Props) {
  const { agent, name } = status;
  const [holdsEffects, setHoldsEffects] = useState(status.state !== "connected" || status.is_set_to_hold);
  const wish: Wish = connects ? { to: "connect", holds_effects: holdsEffects } : { to: "disconnect" };
  const preview = useQuery({
    queryKey: ["agents", agent, wish],
    queryFn: () => commands.previewAgent(agent, wish),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const apply = useAction(
    () => commands.changeAgent(agent, wish, preview.data?.seen ?? "").finally(() => void preview.refetch()),
    {
      inline: true,
      onSuccess() {
        toast(`${name} is ${connects ? "connected" : "disconnected"}. Restart it for this to take effect.`);
        onClose();
      },
    },
  );
  const verb = connects ? "Connect" : "Disconnect";
  return (
    <ConfirmDialog
      title={`${verb} ${name}`}
      description="Only the marked lines of its settings change. You can undo this here at any time."
      size="medium"
      confirm={connects && status.state === "connected" ? "Save" : verb}
      busy={apply.isPending}
      disabled={!preview.data?.files.length || preview.isPlaceholderData}
      error={apply.error}
      onConfirm={apply.mutate}
      onClose={onClose}
    >
      {connects && status.has_hooks && (
        <Switch
          label="Hold back its own tools until I approve a plan"
          hint="It can still read and search. Editing files and running commands wait for your signature."
          checked={holdsEffects}
          onChange={setHoldsEffects}
        />
      )}
      <Loaded query={preview}>
        {({ files }) =>
          files.length > 0 ? (
            files.map((file) => <FileChange key={file.path} file={file} />)
          ) : (
            <p className="muted">Its settings say this already.</p>
          )
        }
      </Loaded>
    </ConfirmDialog>
  );
}

const TONES: Record<string, string> = { "+": "good", "-": "danger" };

function FileChange({ file: { path, is_new, is_removed, backup, hunks } }: { file: SettingsEdit }) {
  const lines = hunks.flatMap((hunk, index) => (index > 0 ? [" …", ...hunk] : hunk));
  return (
    <Stack gap={1}>
      <h3 className={css.path}>
        {is_new ? "Create" : is_removed ? "Remove" : "Change"} {reveal(path)}
      </h3>
      <pre className={css.diff} tabIndex={0}>
        {lines.map((line, index) => (
          <span key={index} className={css.line} data-tone={TONES[line.charAt(0)]}>
            {reveal(line)}
          </span>
        ))}
      </pre>
      {backup && <p className={`muted small ${css.path}`}>A copy from before is kept as {reveal(backup)}</p>}
    </Stack>
  );
}
