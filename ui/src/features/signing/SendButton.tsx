import { Send } from "lucide-react";
import { useState } from "react";
import type { Posted, Sending, Signing } from "../../bindings";
import { ActionDialog, Button, Checkbox, reveal, Stack, toast } from "../../kit";
import { withKey } from "../identity";
import { announce, askWhereToSave } from "../team/files";
import { ROLES } from "../team/Joining";
import { useTeam } from "../team/queries";
import { useTelling } from "../team/Telling";

export interface Sendable {
  /** For the file. */
  name: string;
  send: (sending: Sending) => Promise<Posted>;
}

interface Props extends Sendable {
  signing: Signing | undefined;
  disabled?: boolean;
  onSent: () => void;
}

/** Asks people at other computers. Someone who works alone never sees it. */
export function SendButton({ signing, disabled, ...dialog }: Props) {
  const [asking, setAsking] = useState(false);
  if (!signing?.has_others) return null;
  return (
    <>
      <Button
        variant={signing.obstacle ? "primary" : "secondary"}
        icon={Send}
        saves
        disabled={disabled || signing.policy.denial !== null}
        onClick={() => setAsking(true)}
      >
        Send to others
      </Button>
      {asking && <SendDialog {...dialog} onClose={() => setAsking(false)} />}
    </>
  );
}

function SendDialog({ name, send, onSent, onClose }: Omit<Props, "signing"> & { onClose: () => void }) {
  const team = useTeam().data;
  const others = team?.members.filter((member) => !member.removed && !member.is_me) ?? [];
  const [leftOut, setLeftOut] = useState<string[]>([]);
  const [asFile, setAsFile] = useState(false);
  const [byEmail, setByEmail] = useState(false);
  const canEmail = Boolean(useTelling().data?.mail_account);
  const isShared = Boolean(team?.shared_folder) && !asFile;
  const to = others.map((member) => member.id).filter((id) => !leftOut.includes(id));
  const post = async () => {
    const file = isShared || byEmail ? null : await askWhereToSave(`request-${name}`);
    const posted = await withKey("send this request", () =>
      send({ to, file, answer_within: null, rehearse: false, by_email: byEmail }),
    );
    if (byEmail) toast("It has been emailed. Only they can open it.");
    else
      announce(posted.file, isShared, "Saved. Send it by any means, and open the decisions that come back.");
    onSent();
  };
  return (
    <ActionDialog
      title="Send for approval"
      description="They are shown exactly this, with its data, and nobody else can read it. Sending approves nothing. The Approvals page says when the request lapses."
      confirm={isShared || byEmail ? "Send the request" : "Save the request…"}
      disabled={to.length === 0 && others.length > 0}
      action={post}
      onClose={onClose}
    >
      <Stack gap={2}>
        {others.map(({ id, name, role, groups }) => (
          <Checkbox
            key={id}
            label={reveal(name)}
            hint={reveal([ROLES[role].label, ...groups].join(" · "))}
            checked={!leftOut.includes(id)}
            onChange={(included) =>
              setLeftOut(included ? leftOut.filter((other) => other !== id) : [...leftOut, id])
            }
          />
        ))}
      </Stack>
      <Checkbox
        label="Email it to them"
        hint={canEmail ? undefined : "First choose a mail account in Settings, under Messages."}
        disabled={!canEmail}
        checked={byEmail}
        onChange={setByEmail}
      />
      {team?.shared_folder && !byEmail && (
        <Checkbox label="Save it as a file, not in the shared folder" checked={asFile} onChange={setAsFile} />
      )}
    </ActionDialog>
  );
}
