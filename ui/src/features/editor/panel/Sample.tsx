import { useQuery } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { useState } from "react";
import { commands } from "../../../bindings";
import { ActionDialog, Button, Field, Input, Row, toast } from "../../../kit";
import { withKey } from "../../identity";
import { useSession } from "../session";
import css from "./panel.module.css";
import { useStep } from "./useStep";

/** For a step that sends an email: the same email, to the person who is editing it. */
export function Sample({ id }: { id: string }) {
  const { tool } = useStep(id, (step) => ({ tool: step.tool }));
  const [isOpen, setOpen] = useState(false);
  if (tool !== "email.send") return null;
  return (
    <div className={css.part}>
      <Row>
        <Button icon={Send} onClick={() => setOpen(true)}>
          Send me a sample…
        </Button>
      </Row>
      {isOpen && <SampleDialog id={id} onClose={() => setOpen(false)} />}
    </div>
  );
}

function SampleDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const session = useSession();
  const last = useQuery({ queryKey: ["settings", "sample address"], queryFn: commands.sampleAddress }).data;
  const [typed, setTyped] = useState<string>();
  const to = typed ?? last ?? "";
  const send = async () => {
    await withKey("send the sample", () => commands.sendSample(session.plan, session.work.plan, id, to));
    toast("The sample was sent.");
  };
  return (
    <ActionDialog
      title="Send me a sample"
      description="You get the first email with its real data, marked as a sample. Nobody else gets anything."
      confirm="Send the sample"
      disabled={!to.trim()}
      action={send}
      onClose={onClose}
    >
      <Field label="Your email address">
        <Input autoFocus inputMode="email" spellCheck={false} value={to} onValue={setTyped} />
      </Field>
    </ActionDialog>
  );
}
