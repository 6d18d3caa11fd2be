import { Pilcrow, Sparkles } from "lucide-react";
import type { ImportPreview } from "../../bindings";
import { Button, Notice, Row } from "../../kit";

interface Props {
  preview: ImportPreview;
  onSplit: (candidate: number) => void;
  onPlan: (goal: string) => void;
}

/** The two ways on from a text that has no list of steps. */
export function Prose({ preview: { step_count, candidates, prose }, onSplit, onPlan }: Props) {
  if (candidates.some((it) => it.is_chosen && it.is_prose))
    return <Notice>Each paragraph became a step. Import the plan, then correct it under Edit.</Notice>;
  const paragraphs = candidates.findIndex((it) => it.is_prose);
  if (step_count > 0 || (paragraphs < 0 && prose === null)) return null;
  return (
    <Row wrap>
      {paragraphs >= 0 && (
        <Button icon={Pilcrow} onClick={() => onSplit(paragraphs)}>
          Make each paragraph a step
        </Button>
      )}
      {prose !== null && (
        <Button icon={Sparkles} onClick={() => onPlan(prose)}>
          Give it to the planner…
        </Button>
      )}
    </Row>
  );
}
