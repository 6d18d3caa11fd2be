import { CircleCheck, FileSearch } from "lucide-react";
import { useState } from "react";
import { commands, type PackVerification } from "../../bindings";
import {
  Button,
  ConfirmDialog,
  Dialog,
  Field,
  Flag,
  Input,
  Notice,
  reveal,
  Sentences,
  Stack,
  useAction,
} from "../../kit";
import { FolderField } from "../identity";

/** For an auditor. It needs no key and no team. */
export function CheckEvidenceButton() {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="ghost" icon={FileSearch} onClick={() => setOpen(true)}>
        Check evidence…
      </Button>
      {isOpen && <CheckEvidence onClose={() => setOpen(false)} />}
    </>
  );
}

export function CheckEvidence({ onClose }: { onClose: () => void }) {
  const [folder, setFolder] = useState("");
  const [code, setCode] = useState("");
  const check = useAction(() => commands.checkPack(folder.trim(), code), { inline: true });
  if (check.data)
    return <Found found={check.data} folder={folder.trim()} onBack={check.reset} onClose={onClose} />;
  return (
    <ConfirmDialog
      title="Check an evidence pack"
      description="It is checked on this computer, and nothing is kept or sent."
      confirm="Check it"
      disabled={!folder.trim() || !code.trim()}
      busy={check.isPending}
      error={check.error}
      onConfirm={check.mutate}
      onClose={onClose}
    >
      <FolderField label="The pack's folder" value={folder} onChange={setFolder} />
      <Field
        label="The team's code or fingerprint"
        hint="Get it from someone you trust, and not with the pack. Anyone can seal a pack."
      >
        <Input value={code} onValue={setCode} spellCheck={false} placeholder="7K3M-9X2P-4DQA-H5TW" />
      </Field>
    </ConfirmDialog>
  );
}

interface FoundProps {
  found: PackVerification;
  folder: string;
  onBack: () => void;
  onClose: () => void;
}

function Found({ found: { ok, problems, proves, notes }, folder, onBack, onClose }: FoundProps) {
  const showFolder = useAction(() => commands.reveal(folder));
  return (
    <Dialog
      title={ok ? "The pack holds" : "The pack does not hold"}
      size="medium"
      onClose={onClose}
      footer={
        <>
          {ok ? (
            <Button onClick={() => showFolder.mutate()}>Show folder</Button>
          ) : (
            <Button onClick={onBack}>Back</Button>
          )}
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </>
      }
    >
      <Stack>
        {!ok && (
          <Notice tone="danger" title="Do not rely on anything in it.">
            <Sentences sentences={problems} />
          </Notice>
        )}
        {proves.map((sentence, at) => (
          <Flag key={at} tone="good" icon={CircleCheck}>
            {reveal(sentence)}
          </Flag>
        ))}
        {ok && notes.length > 0 && (
          <Notice title="You should also know">
            <Sentences sentences={notes} />
          </Notice>
        )}
        {ok && (
          <p className="muted">
            It cannot prove what happened outside Countersign, or that no other runs were made. Its report
            opens in any browser.
          </p>
        )}
      </Stack>
    </Dialog>
  );
}
