import { MessageCircleQuestion } from "lucide-react";
import { useState } from "react";
import { navigate } from "../../shell/router";
import { commands, type PlanAnswer, type PlanView } from "../../bindings";
import {
  Button,
  Dialog,
  ErrorNotice,
  Field,
  IconButton,
  Input,
  List,
  ListRow,
  Markdown,
  reveal,
  Row,
  Stack,
  useAction,
  VisibleText,
} from "../../kit";
import { useCommands } from "../palette";

const TITLE = "Ask about this plan";

export function AskButton({ view }: { view: PlanView }) {
  const [open, setOpen] = useState(false);
  useCommands([{ id: "plan.ask", title: TITLE, icon: MessageCircleQuestion, run: () => setOpen(true) }]);
  return (
    <>
      <IconButton icon={MessageCircleQuestion} label={TITLE} onClick={() => setOpen(true)} />
      {open && <AskDialog plan={view.plan} version={view.version.number} onClose={() => setOpen(false)} />}
    </>
  );
}

function AskDialog({ plan, version, onClose }: { plan: string; version: number; onClose: () => void }) {
  const [question, setQuestion] = useState("");
  const ask = useAction(() => commands.askAboutPlan(plan, version, question, null), { inline: true });
  const goTo = (step: string) => {
    onClose();
    navigate({ page: "plan", plan, version, step }, { replace: true });
  };
  return (
    <Dialog size="medium" title={TITLE} onSubmit={() => ask.mutate()} onClose={onClose}>
      <Stack gap={4}>
        <Field label="Your question">
          <Row>
            <Input autoFocus placeholder="What cannot be undone?" value={question} onValue={setQuestion} />
            <Button type="submit" variant="primary" disabled={!question.trim()} busy={ask.isPending}>
              Ask
            </Button>
          </Row>
        </Field>
        <ErrorNotice error={ask.error} />
        <div aria-live="polite">{ask.data && <Answer answer={ask.data} onStep={goTo} />}</div>
      </Stack>
    </Dialog>
  );
}

function Answer({ answer, onStep }: { answer: PlanAnswer; onStep: (id: string) => void }) {
  return (
    <Stack>
      <p>{reveal(answer.answer)}</p>
      {answer.steps.length > 0 && (
        <List label="Steps that the answer points at">
          {answer.steps.map(({ id, number, title, sentence }) => (
            <ListRow
              key={id}
              title={reveal(`Step ${number}: ${title}`)}
              detail={sentence !== title && <VisibleText text={sentence} />}
              onOpen={() => onStep(id)}
            />
          ))}
        </List>
      )}
      {answer.sections.map(({ heading, body }) => (
        <div key={heading}>
          <h3>{reveal(heading)}</h3>
          <Markdown text={body} />
        </div>
      ))}
      {answer.model && (
        <p className="muted small">
          The model {reveal(answer.model)} answered, and can be wrong. What runs is the steps.
        </p>
      )}
    </Stack>
  );
}
