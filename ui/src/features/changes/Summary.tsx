import { CircleCheck, Paintbrush, Pencil, PenLine, TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { Change, Comparison } from "../../bindings";
import { Badge, Button, count, VisibleText } from "../../kit";
import css from "./Summary.module.css";

const MORE_AT_ONCE = 100;

export function Verdict({ comparison: { material, changes } }: { comparison: Comparison }) {
  if (changes.length === 0) return null;
  return material ? (
    <Badge tone="caution" icon={PenLine}>
      Needs a new approval
    </Badge>
  ) : (
    <Badge tone="good" icon={CircleCheck}>
      Only cosmetic
    </Badge>
  );
}

export function howMany({ changes }: Comparison) {
  return changes.length === 0 ? "No changes" : count(changes.length, "change");
}

interface SentencesProps {
  changes: Change[];
  /** How many to show at first. */
  first: number;
  onPick?: (change: Change) => void;
}

/** The changes in words, worst first, each material or cosmetic with its reason. */
export function Sentences({ changes, first, onPick }: SentencesProps) {
  const [more, setMore] = useState(0);
  // A button that hides one line takes as much room as the line.
  const shown = changes.length <= first + more + 1 ? changes : changes.slice(0, first + more);
  const hidden = changes.length - shown.length;
  const serious = changes
    .slice(shown.length, shown.length + MORE_AT_ONCE)
    .filter((one) => one.serious).length;
  return (
    <>
      <ol className={css.sentences} aria-label="What changed">
        {shown.map((change, index) => (
          <li key={index}>
            {onPick ? (
              <button type="button" className={css.sentence} onClick={() => onPick(change)}>
                <Sentence change={change} />
              </button>
            ) : (
              <div className={css.sentence}>
                <Sentence change={change} />
              </div>
            )}
          </li>
        ))}
      </ol>
      {hidden > 0 && (
        <Button small variant="ghost" className={css.more} onClick={() => setMore(more + MORE_AT_ONCE)}>
          Show {Math.min(hidden, MORE_AT_ONCE)} more{serious > 0 && `, ${serious} of them serious`}
        </Button>
      )}
    </>
  );
}

function Sentence({ change: { sentence, serious, material, reason } }: { change: Change }) {
  const Icon = serious ? TriangleAlert : material ? Pencil : Paintbrush;
  return (
    <>
      <Icon
        data-tone={serious ? "serious" : "neutral"}
        aria-hidden={!serious}
        aria-label="Serious"
        role="img"
      />
      <span className={css.words} data-serious={serious || undefined}>
        <VisibleText text={sentence} />
      </span>{" "}
      <span className={css.reason}>
        {material ? "Material" : "Cosmetic"}. {reason}
      </span>
    </>
  );
}
