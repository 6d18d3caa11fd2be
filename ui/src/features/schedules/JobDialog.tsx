import { useState } from "react";
import { navigate } from "../../shell/router";
import { commands, type JobQuestion } from "../../bindings";
import { Button, ConfirmDialog, count, Radios, reveal, Row, Spacer, Stack, useAction } from "../../kit";
import { withKey } from "../identity";
import css from "./schedules.module.css";

interface Props {
  schedule: string;
  question: JobQuestion;
  onClose: () => void;
}

/** Neither answer is chosen beforehand: one skips payments, and the other repeats them. */
export function JobDialog({ schedule, question, onClose }: Props) {
  const { run, done, done_count, is_unfinished, is_due, continues } = question;
  const [job, setJob] = useState<"same" | "new" | null>(
    continues === null ? null : continues ? "same" : "new",
  );
  const answer = useAction(
    () => withKey("sign your answer", () => commands.answerJob(schedule, run, job === "same")),
    {
      inline: true,
      onSuccess(started) {
        onClose();
        if (started) navigate({ page: "run", run: started });
      },
    },
  );
  const options = [
    {
      value: "same",
      label: "The same job",
      hint: is_unfinished
        ? "It skips what was done, and does only the rest."
        : "It is done already, so nothing runs this time.",
    },
    {
      value: "new",
      label: "A new job",
      hint: is_unfinished
        ? "It does everything, as in a new month. To make up for what failed, retry that run first."
        : "It does everything again, as in a new month.",
    },
  ] as const;
  return (
    <ConfirmDialog
      title="The same job, or a new one?"
      description={question.message}
      size="medium"
      confirm={is_due && (job !== "same" || is_unfinished) ? "Sign and run now" : "Sign the answer"}
      cancel="Not now"
      disabled={job === null}
      busy={answer.isPending}
      error={answer.error}
      onConfirm={() => job && answer.mutate()}
      onClose={onClose}
    >
      <Stack gap={1} className={css.done}>
        <Row>
          <h3>Already done</h3>
          <Spacer />
          <Button small variant="ghost" onClick={() => navigate({ page: "run", run })}>
            Open that run
          </Button>
        </Row>
        <ul aria-label="Already done">
          {done.map((sentence, at) => (
            <li key={at}>{reveal(sentence)}</li>
          ))}
          {done_count > done.length && (
            <li className="muted">and {count(done_count - done.length, "more action")}</li>
          )}
        </ul>
      </Stack>
      <Radios label="The next run is" value={job} options={options} onChange={setJob} />
    </ConfirmDialog>
  );
}
