import { useState } from "react";
import { commands } from "../../bindings";
import { ConfirmDialog, Field, Input, useAction } from "../../kit";
import { FolderField } from "./FolderField";
import { type KeyRequest, useKeyRequest } from "./key";

export function KeyDialog() {
  const { request } = useKeyRequest();
  if (!request) return null;
  return request.setup.person ? <Unlock {...request} /> : <SetUp {...request} />;
}

function Unlock({ setup, purpose, answer }: KeyRequest) {
  const [passphrase, setPassphrase] = useState("");
  const unlock = useAction(() => commands.unlock(passphrase).finally(() => setPassphrase("")), {
    inline: true,
    onSuccess: () => answer(true),
  });
  return (
    <ConfirmDialog
      title={`Sign as ${setup.person?.name}`}
      description={`Type your passphrase to ${purpose}.`}
      confirm="Sign"
      busy={unlock.isPending}
      error={unlock.error}
      onConfirm={unlock.mutate}
      onClose={() => answer(false)}
    >
      <Field label="Passphrase" hint="You will not be asked again for five minutes.">
        <Input type="password" autoFocus value={passphrase} onValue={setPassphrase} />
      </Field>
    </ConfirmDialog>
  );
}

function SetUp({ setup, answer }: KeyRequest) {
  const [name, setName] = useState("");
  const [passphrase, setPassphrase] = useState("");
  const [again, setAgain] = useState("");
  const [folder, setFolder] = useState(setup.suggested_folder ?? "");
  const [tried, setTried] = useState(false);
  const init = useAction(() => commands.init(name, passphrase, folder), {
    inline: true,
    onSuccess: () => answer(true),
  });

  const problems = {
    name: !name.trim() && "Type your name.",
    passphrase: !passphrase.trim() && "Choose a passphrase.",
    again: again !== passphrase && "The two passphrases differ.",
  };
  const submit = () => {
    setTried(true);
    if (!Object.values(problems).some(Boolean)) init.mutate();
  };

  return (
    <ConfirmDialog
      title="Set up your signature"
      description="You do this once. Everything stays on this computer."
      confirm="Continue"
      busy={init.isPending}
      disabled={!folder.trim()}
      error={init.error}
      onConfirm={submit}
      onClose={() => answer(false)}
    >
      <Field label="Your name" hint="Shown on everything you sign." error={tried && problems.name}>
        <Input autoFocus value={name} onValue={setName} />
      </Field>
      <Field
        label="Passphrase"
        hint="A few words that only you know. It cannot be recovered, so keep it safe."
        error={tried && problems.passphrase}
      >
        <Input type="password" value={passphrase} onValue={setPassphrase} />
      </Field>
      <Field label="Passphrase again" error={tried && problems.again}>
        <Input type="password" value={again} onValue={setAgain} />
      </Field>
      <FolderField
        label="Working folder"
        hint="Plans can change files in this folder and nowhere else."
        value={folder}
        onChange={setFolder}
      />
    </ConfirmDialog>
  );
}
