import { useState } from "react";
import { commands, type TeamView } from "../../bindings";
import { Checkbox, ConfirmDialog, Field, Input, toast, useAction } from "../../kit";
import { withKey } from "../identity";
import { announce, destination } from "./files";

export function NewKeyDialog({ team, onClose }: { team: TeamView; onClose: () => void }) {
  const [forgot, setForgot] = useState(team.role === null);
  const [passphrase, setPassphrase] = useState("");
  const [again, setAgain] = useState("");
  const needsOthers = forgot || team.role !== "administrator";
  const make = useAction(
    async () => {
      const file = needsOthers && team.members.length > 1 ? await destination("new-key") : null;
      const call = () => commands.newKey(forgot, passphrase, file);
      const { card } = await (forgot ? call() : withKey("replace your old key", call));
      if (card)
        announce(
          card,
          file === null,
          "Saved. Send it to an administrator, and read your new code out to them.",
        );
      else toast("Your new key is in use.");
    },
    { inline: true, onSuccess: onClose },
  );
  const isReady = passphrase.trim() !== "" && passphrase === again;
  return (
    <ConfirmDialog
      title="Make a new key"
      description={`What you have signed stays valid. ${needsOthers ? "The new key works once an administrator at another computer has added it." : "The new key takes the old one's place at once."}`}
      confirm="Make the key"
      disabled={!isReady}
      busy={make.isPending}
      error={make.error}
      onConfirm={() => isReady && make.mutate()}
      onClose={onClose}
    >
      <Field label="New passphrase">
        <Input type="password" autoFocus value={passphrase} onValue={setPassphrase} />
      </Field>
      <Field label="The same again" error={!passphrase.startsWith(again) && "The two differ."}>
        <Input type="password" value={again} onValue={setAgain} />
      </Field>
      {team.role && (
        <Checkbox label="I have forgotten my old passphrase" checked={forgot} onChange={setForgot} />
      )}
    </ConfirmDialog>
  );
}
