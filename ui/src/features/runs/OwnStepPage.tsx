import { useQuery } from "@tanstack/react-query";
import { Clock, PenLine } from "lucide-react";
import { useState } from "react";
import { commands, type OwnStep } from "../../bindings";
import {
  Badge,
  Button,
  ErrorNotice,
  Field,
  Input,
  Loaded,
  Markdown,
  Notice,
  Page,
  reveal,
  Row,
  Stack,
  Time,
  useAction,
} from "../../kit";
import { navigate } from "../../shell/router";
import type { Typed } from "../approval";
import { withKey } from "../identity";
import { announce, destination, HandOverButton } from "../team";
import { Ask } from "./Ask";
import { Questions } from "./form/StepForm";

const INBOX = { label: "Inbox", onOpen: () => navigate({ page: "inbox" }) };

/** A step of a run at another computer. */
export function OwnStepPage({ errand }: { errand: string }) {
  const query = useQuery({
    queryKey: ["settings", "own step", errand],
    queryFn: () => commands.ownStep(errand),
    gcTime: 0,
  });
  const shown = query.isSuccess ? query.data : null;
  return (
    <Page
      title={shown ? reveal(shown.about.heading.plan_title) : "Step"}
      parent={INBOX}
      meta={
        shown?.is_late && (
          <Badge tone="serious" icon={Clock}>
            Late
          </Badge>
        )
      }
    >
      <Loaded query={query}>{(step) => <Step {...step} />}</Loaded>
    </Page>
  );
}

function Step({ about: { heading, from, sent_at }, instructions, form, refused }: OwnStep) {
  const { errand, run, step, number, title, due, handed_over_by } = heading;
  const [note, setNote] = useState("");
  const send = async (purpose: string, sign: (file: string | null) => Promise<string>) => {
    const file = await destination(`answer-${errand}`);
    const path = await withKey(purpose, () => sign(file));
    INBOX.onOpen();
    announce(path, file === null, `Signed. It counts once you have sent the file to ${from}.`);
  };
  const answer = (typed: Typed) =>
    send("sign your answer", (file) => commands.answerOwnStep(errand, note, typed, file));
  const done = useAction(() => answer({}), { inline: true });
  const handOver = (
    <HandOverButton
      has={(member) => member.is_me}
      handOver={(to) => send("hand the step over", (file) => commands.handOverOwnStep(errand, to, file))}
    />
  );
  const facts = [
    due && `Due ${due}`,
    handed_over_by && `Handed over by ${handed_over_by}`,
    `Asked by ${from}`,
  ];
  return (
    <Ask title={reveal(`Step ${number}: ${title}`)}>
      <p className="muted">
        {reveal(facts.filter(Boolean).join(" · "))} <Time at={sent_at} />
      </p>
      {refused && (
        <Notice tone="serious" title="Your last answer was not taken.">
          {reveal(refused)}
        </Notice>
      )}
      {instructions && <Markdown text={instructions} />}
      {form ? (
        <Questions
          place={[run, step]}
          form={form}
          confirm="Sign and send"
          faultsOf={(typed) => commands.ownStepFaults(errand, typed)}
          sign={answer}
        >
          {handOver}
        </Questions>
      ) : (
        <Stack>
          <Field label="Note">
            <Input value={note} onValue={setNote} placeholder="What you did or saw, for the record" />
          </Field>
          <ErrorNotice error={done.error} />
          <Row wrap>
            <Button variant="primary" icon={PenLine} busy={done.isPending} onClick={() => done.mutate()}>
              Sign that it is done
            </Button>
            {handOver}
          </Row>
        </Stack>
      )}
    </Ask>
  );
}
