import { useState } from "react";
import type { Decides, Limits as Signed, StepAssessment } from "../../bindings";
import {
  AmountField,
  Button,
  Checkbox,
  ConfirmDialog,
  count,
  CountField,
  Field,
  humanize,
  Input,
  reveal,
  Row,
  Spacer,
  Stack,
} from "../../kit";
import type { Choosing } from "../approval";
import { Part } from "./Part";

/** Lets values that are filled in at run time through without another question, as far as they fit. */
export function Limits({ steps, choices, choose }: Choosing & { steps: StepAssessment[] }) {
  const [editing, setEditing] = useState(false);
  const asking = steps.flatMap((step) => [step.call, step.undo]).filter((call) => call?.asks);
  if (asking.length === 0) return null;
  const decided = new Set(asking.flatMap((call) => call?.action.decisive.map((it) => it.decides) ?? []));
  const named = [...new Set(asking.flatMap((call) => call?.fields ?? []))];
  const words = limitsInWords(choices.limits);
  return (
    <Part label="Values that the outcome does not show">
      <Row>
        <p>{words ? <>Allowed: {reveal(words)}.</> : "The run will ask you about any."}</p>
        <Spacer />
        {[...decided].some((it) => (it === "other" ? named.length > 0 : it !== "command")) && (
          <Button small onClick={() => setEditing(true)}>
            Set limits
          </Button>
        )}
      </Row>
      {editing && (
        <LimitsDialog
          decided={decided}
          named={named}
          limits={choices.limits}
          onSave={(limits) => choose({ limits })}
          onClose={() => setEditing(false)}
        />
      )}
    </Part>
  );
}

const inPlainWords = (field: string) => (field === "body" ? "Content" : humanize(field.replaceAll(".", " ")));

export function limitsInWords({ recipients, max_amount, max_count, folder, fields = [] }: Signed) {
  return [
    recipients.length > 0 && `to ${recipients.join(", ")}`,
    max_amount !== null && `up to ${max_amount} in all`,
    folder !== null && `in ${folder === "." ? "the working folder" : folder}`,
    fields.length > 0 && `any value for ${fields.map(inPlainWords).join(", ")}`,
    max_count !== null && `at most ${count(max_count, "time")}`,
  ]
    .filter(Boolean)
    .join("; ");
}

interface DialogProps {
  decided: Set<Decides>;
  /** The fields whose names do not say what they decide. */
  named: string[];
  limits: Signed;
  onSave: (limits: Signed) => void;
  onClose: () => void;
}

function LimitsDialog({ decided, named, limits, onSave, onClose }: DialogProps) {
  const [recipients, setRecipients] = useState(limits.recipients.join(", "));
  const [amount, setAmount] = useState(limits.max_amount);
  const [most, setMost] = useState(limits.max_count);
  const [folder, setFolder] = useState(limits.folder ?? "");
  const [fields, setFields] = useState(limits.fields ?? []);
  const save = () => {
    onSave({
      recipients: recipients.split(/[\s,;]+/).filter(Boolean),
      max_amount: amount,
      max_count: most,
      folder: folder.trim() || null,
      fields,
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
          hint="For one run, in whole units and not in cents."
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
      {named.length > 0 && (
        <Stack gap={2} role="group" aria-label="Other values">
          {named.map((field) => (
            <Checkbox
              key={field}
              label={`Allow any value for “${inPlainWords(field)}”`}
              checked={fields.includes(field)}
              onChange={(allowed) =>
                setFields(named.filter((it) => (it === field ? allowed : fields.includes(it))))
              }
            />
          ))}
          <p className="muted small">No limit applies to these, so tick none that holds money.</p>
        </Stack>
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
