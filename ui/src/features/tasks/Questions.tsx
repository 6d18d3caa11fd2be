import type { TaskQuestion, TaskView } from "../../bindings";
import { Button, Input, Spacer, Stack } from "../../kit";
import { QuestionField, suggestion } from "../questions";
import { Asking } from "./Asking";
import { useReply } from "./queries";
import { useUnsent } from "./unsent";

export function Questions({ view, questions }: { view: TaskView; questions: TaskQuestion[] }) {
  const first = Object.fromEntries(questions.map(({ question }) => [question.id, suggestion(question)]));
  const [entries, setEntries] = useUnsent(view, first);
  const reply = useReply(view);
  const asked: TaskQuestion[] = [];
  for (const each of questions) {
    const { only_if } = each;
    const decider = asked.find(({ question }) => question.id === only_if?.question)?.question;
    if (!only_if || (decider && entries[decider.id]?.some((it) => only_if.answers.includes(it))))
      asked.push(each);
  }
  return (
    <Asking
      title="The agent asks"
      description="Answering approves nothing."
      error={reply.error}
      onSubmit={() => reply.mutate({ kind: "answers", entries })}
      buttons={
        <>
          <Spacer />
          <Button type="submit" variant="primary" busy={reply.isPending}>
            Send answers
          </Button>
        </>
      }
    >
      {asked.map((each) => (
        <OneQuestion
          key={each.question.id}
          asked={each}
          entry={entries[each.question.id] ?? []}
          onChange={(entry) => {
            setEntries({ ...entries, [each.question.id]: entry });
            reply.reset();
          }}
        />
      ))}
    </Asking>
  );
}

interface OneQuestionProps {
  asked: TaskQuestion;
  entry: string[];
  onChange: (entry: string[]) => void;
}

function OneQuestion({ asked: { question, option_notes, allows_other }, entry, onChange }: OneQuestionProps) {
  const isOption = (text: string) => question.options?.includes(text);
  const kept = question.type === "multiple_choice" ? entry.filter(isOption) : [];
  return (
    <Stack gap={2}>
      <QuestionField question={question} notes={option_notes} entry={entry} onChange={onChange} />
      {allows_other && question.type.endsWith("choice") && (
        <Other
          label={question.text}
          text={entry.find((it) => !isOption(it))}
          onValue={(text) => onChange(text ? [...kept, text] : kept)}
        />
      )}
    </Stack>
  );
}

function Other({
  label,
  text = "",
  onValue,
}: {
  label: string;
  text?: string;
  onValue: (text: string) => void;
}) {
  return (
    <Input
      aria-label={`${label} Something else`}
      placeholder="Something else"
      value={text}
      onValue={onValue}
    />
  );
}
