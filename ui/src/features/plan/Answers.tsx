import { navigate } from "../../shell/router";
import type { Failure, StepAnswer } from "../../bindings";
import { Button, reveal, Row } from "../../kit";

export function answerInEditor(plan: string, step: string, answer: StepAnswer) {
  navigate({ page: "editor", plan, step, answer });
}

/** The answers to what a step stopped to ask, as one click each. */
export function Answers({ failure, onAnswer }: { failure: Failure; onAnswer: (answer: StepAnswer) => void }) {
  if (!failure.answers?.length) return null;
  return (
    <Row wrap role="group" aria-label="Answers" style={{ marginTop: "var(--space-2)" }}>
      {failure.answers.map((answer) => (
        <Button key={answer.label} small onClick={() => onAnswer(answer)}>
          {reveal(answer.label)}
        </Button>
      ))}
    </Row>
  );
}
