import { useState } from "react";
import type { Decides, Limits as Signed, StepAssessment } from "../../bindings";
import {
  AmountField,
  Button,
  ConfirmDialog,
  count,
  CountField,
  Field,
  Input,
  reveal,
  Row,
  Spacer,
} from "../../kit";
import type { Choosing } from "./choices";
import { Part } from "./Part";

/** Lets values that are filled in at run time through without another question, as far as they fit. */
export function Limits({ steps, choices, choose }: Choosing & { steps: StepAssessment[] }) {
  const [editing, setEditing] = useState(false);
  const asking = steps.flatMap((step) => [step.call, step.undo]).filter((call) => call?.asks);
  if (asking.length === 0) return null;
  const decided = new Set(asking.flatMap((call) => call?.action.decisive.map((it) => it.decides) ?? []));
  const words = inWords(choices.limits);
  return (
    <Part label="Values filled in at run time">
      <Row>
        <p>{words ? <>Allowed: {reveal(words)}.</> : "The run will ask you about them."}</p>
        <Spacer />
        {[...decided].some((it) => it !== "command") && (
          <Button small onClick={() => setEditing(true)}>
            Set limits
          </Button>
        )}
      </Row>
      {editing && (
        <LimitsDialog
          decided={decided}
          limits={choices.limits}
          onSave={(limits) => choose({ limits })}
          onClose={() => setEditing(false)}
        />
      )}
    </Part>
  );
}

function inWords({ recipients, max_amount, max_count, folder }: Signed) {
  return [
    recipients.length > 0 && `to ${recipients.join(", ")}`,
    max_amount !== null && `up to ${max_amount} in all`,
    folder !== null && `in ${folder === "." ? "the working folder" : folder}`,
    max_count !== null && `at most ${count(max_count, "time")}`,
  ]
    .filter(Boolean)
    .join("; ");
}

interface DialogProps {
  decided: Set<Decides>;
  limits: Signed;
  onSave: (limits: Signed) => void;
  onClose: () => void;
}

function LimitsDialog({ decided, limits, onSave, onClose }: DialogProps) {
  const [recipients, setRecipients] = useState(limits.recipients.join(", "));
  const [amount, setAmount] = useState(limits.max_amount);
  const [most, setMost] = useState(limits.max_count);
  const [folder, setFolder] = useState(limits.folder ?? "");
  const save = () => {
    onSave({
      recipients: recipients.split(/[\s,;]+/).filter(Boolean),
      max_amount: amount,
      max_count: most,
      folder: folder.trim() || null,
    });
    onClose();
  };
  return (
    <ConfirmDialog
      title="Limits for values filled in at run time"
      description="Values that fit go through. For anything else, the run stops and asks you."
      confirm="Use these limits"
      onConfirm={save}
      onClose={onClose}
    >
      {decided.has("recipient") && (
        <Field
          label="Recipients"
          hint="Addresses or servers, with commas between them. @example.com allows everyone there."
        >
          <Input value={recipients} onValue={setRecipients} />
        </Field>
      )}
      {decided.has("amount") && (
        <AmountField
          label="Largest total amount"
          hint="For all the amounts of one run together."
          value={amount}
          onChange={setAmount}
        />
      )}
      {decided.has("file") && (
        <Field
          label="Files in the folder"
          hint="A folder inside the working folder, such as archive. A single dot allows all of it."
        >
          <Input value={folder} onValue={setFolder} />
        </Field>
      )}
      <CountField
        label="How many at most"
        hint="Recipients and files in one run. Leave it empty for any number."
        value={most}
        onChange={setMost}
      />
    </ConfirmDialog>
  );
}
