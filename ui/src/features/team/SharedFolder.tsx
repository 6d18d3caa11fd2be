import { useState } from "react";
import { commands } from "../../bindings";
import {
  Button,
  ConfirmDialog,
  count,
  Disclosure,
  Notice,
  reveal,
  Row,
  Section,
  Stack,
  useAction,
} from "../../kit";
import { FolderField, withKey } from "../identity";
import { useSharedFiles } from "./queries";
import css from "./team.module.css";

export function SharedFolder({ folder }: { folder: string | null }) {
  const [typed, setTyped] = useState<string | null>(null);
  const files = useSharedFiles();
  const change = (to: string | null) =>
    withKey("change the shared folder", () => commands.setSharedFolder(to));
  const choose = useAction(change, { inline: true, onSuccess: () => setTyped(null) });
  const stop = useAction(() => change(null));
  return (
    <Section
      title="Shared folder"
      description="On a network drive or in a synced folder, requests, decisions and steps travel by themselves."
    >
      <Stack>
        <Row>
          <p className={`${css.grow} ${folder ? css.fingerprint : "muted"}`}>
            {folder ? reveal(folder) : "None. You send files yourself."}
          </p>
          {folder && (
            <Button variant="ghost" onClick={() => stop.mutate()}>
              Stop using it
            </Button>
          )}
          <Button onClick={() => setTyped(folder ?? "")}>Choose a shared folder…</Button>
        </Row>
        {files?.problem && <Notice tone="serious">{reveal(files.problem)}</Notice>}
        {files && files.unused.length > 0 && (
          <Disclosure label={`${count(files.unused.length, "file")} not used`}>
            {files.unused.map(({ file, reason }) => (
              <p key={file} className="small">
                {reveal(`${file.split(/[\\/]/).at(-1)}: ${reason}`)}
              </p>
            ))}
          </Disclosure>
        )}
      </Stack>
      {typed !== null && (
        <ConfirmDialog
          title="Choose a shared folder"
          description="Plans and data in it are encrypted to those whom they are for. The names of the team and its rules are not."
          confirm="Use this folder"
          disabled={!typed.trim()}
          busy={choose.isPending}
          error={choose.error}
          onConfirm={() => typed.trim() && choose.mutate(typed.trim())}
          onClose={() => setTyped(null)}
        >
          <FolderField label="Folder" value={typed} onChange={setTyped} />
        </ConfirmDialog>
      )}
    </Section>
  );
}
