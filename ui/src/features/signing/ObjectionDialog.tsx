import { commands, type Objection, type Request } from "../../bindings";
import { ActionDialog, Field, TextArea, toast } from "../../kit";
import { FeedbackPreview, sendUnsent, UnsentPreview } from "../comments";

const WORDS = {
  request_changes: { title: "Request changes", label: "What should change?", done: "Changes requested." },
  reject: { title: "Reject the plan", label: "Why?", done: "Rejected." },
};

interface Props {
  request: Request;
  objection: Objection;
  note: string;
  onNote: (note: string) => void;
  onClose: () => void;
  onDone: () => void;
}

export function ObjectionDialog({
  request: { plan, version },
  objection,
  note,
  onNote,
  onClose,
  onDone,
}: Props) {
  const words = WORDS[objection];
  const isRejection = objection === "reject";
  const answer = async () => {
    if (!isRejection) await sendUnsent(plan, version.number);
    const text = isRejection ? note : await commands.reviewFeedback(plan, note);
    await commands.answerRequest(plan, version.number, objection, text);
    toast(words.done);
    onDone();
  };
  return (
    <ActionDialog
      title={words.title}
      description="Your answer is kept with the plan. Any approval that it has is withdrawn."
      confirm={isRejection ? words.title : "Send the request"}
      danger={isRejection}
      action={answer}
      onClose={onClose}
    >
      <Field label={words.label}>
        <TextArea autoFocus value={note} onValue={onNote} />
      </Field>
      {!isRejection && <UnsentPreview plan={plan} version={version.number} />}
      {!isRejection && <FeedbackPreview plan={plan} note={note} />}
    </ActionDialog>
  );
}
