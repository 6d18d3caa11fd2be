import { create } from "zustand";
import { commands, type Form, type Question } from "../../bindings";
import {
  Button,
  Dialog,
  ErrorNotice,
  reveal,
  revealAsText,
  Spacer,
  Stack,
  toast,
  useAction,
} from "../../kit";
import { QuestionField } from "./QuestionField";

/** By question id: what is typed, or the options that are chosen. */
type Entries = Record<string, string[]>;

/** Outlives the dialog, so that closing it to look something up loses nothing. */
const useUnsent = create<Partial<Record<string, Entries>>>(() => ({}));

export function suggestion({ suggested }: Question): string[] {
  if (typeof suggested === "boolean") return [suggested ? "yes" : "no"];
  return [suggested]
    .flat()
    .flatMap((it) => (typeof it === "string" || typeof it === "number" ? [String(it)] : []));
}

export function FormDialog({ form, onClose }: { form: Form; onClose: () => void }) {
  const entries =
    useUnsent((unsent) => unsent[form.form]) ??
    Object.fromEntries(form.questions.map((question) => [question.id, suggestion(question)]));
  const asker = revealAsText(form.asked_by);
  const finish = (message: string) => () => {
    toast(message);
    onClose();
  };
  const send = useAction(() => commands.answerForm(form.form, entries), {
    inline: true,
    onSuccess: finish(`${asker} can now go on with your answers.`),
  });
  const decline = useAction(() => commands.declineForm(form.form), {
    onSuccess: finish("You declined the questions."),
  });
  const footer = (
    <>
      <Button variant="ghost" busy={decline.isPending} onClick={() => decline.mutate()}>
        Decline to answer
      </Button>
      <Spacer />
      <Button onClick={onClose}>Later</Button>
      <Button type="submit" variant="primary" busy={send.isPending}>
        Send answers
      </Button>
    </>
  );
  return (
    <Dialog
      size="medium"
      title={reveal(form.title)}
      description={`${asker} asks before it plans. Answering approves nothing.`}
      footer={footer}
      onSubmit={() => send.mutate()}
      onClose={onClose}
    >
      <Stack gap={5}>
        {form.questions.map((question) => (
          <QuestionField
            key={question.id}
            question={question}
            entry={entries[question.id] ?? []}
            onChange={(entry) => useUnsent.setState({ [form.form]: { ...entries, [question.id]: entry } })}
          />
        ))}
        <div key={send.submittedAt} ref={send.isError ? showError : undefined} hidden={!send.isError}>
          <ErrorNotice error={send.error} />
        </div>
      </Stack>
    </Dialog>
  );
}

function showError(notice: HTMLElement | null) {
  notice?.scrollIntoView({ block: "nearest" });
}
