import clsx from "clsx";
import { SquareCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Markdown } from "../../kit";
import type { Findings } from "./findings";
import type { Outline, Row } from "./outline";
import { ProblemList, StepBadges } from "./StepBadges";
import { ActionSentence, RawForm, StepNotes } from "./StepNotes";
import css from "./steps.module.css";

interface ReadStepProps {
  row: Row;
  outline: Outline;
  findings: Findings;
  selected?: boolean;
  onSelect?: () => void;
  /** Buttons beside the title. */
  children: ReactNode;
}

export function ReadStep({ row, outline, findings, selected, onSelect, children }: ReadStepProps) {
  const { step, number } = row;
  const facts = findings.steps.get(step.id);
  const [showsRaw, setShowsRaw] = useState(false);
  const isPhase = step.children.length > 0;
  return (
    <div className={clsx(css.step, selected && css.selected)} data-comment-step={step.id} onClick={onSelect}>
      <button
        type="button"
        className={clsx(css.number, isPhase && css.phase)}
        aria-label={`Step ${number}`}
        aria-pressed={selected}
      >
        {number}
      </button>
      <div className={css.body}>
        <div className={css.head}>
          <h3 className={css.title}>
            <Markdown inline text={step.title} />
          </h3>
          {children}
        </div>
        {(step.tool !== null ||
          isPhase ||
          step.owner !== null ||
          step.due !== null ||
          Boolean(step.ask?.length)) && (
          <p className={css.sentence}>
            <ActionSentence step={step} facts={facts} />
          </p>
        )}
        {step.description && <Markdown text={step.description} className={css.description} />}
        <StepNotes row={row} outline={outline} facts={facts} />
        <div className={css.badges}>
          {facts && <StepBadges step={facts} />}
          {step.ticked && (
            <span className={css.note} data-tone="neutral">
              <SquareCheck />
              Ticked in the file
            </span>
          )}
          {step.tool !== null && (
            <button
              type="button"
              className={css.link}
              aria-expanded={showsRaw}
              onClick={() => setShowsRaw(!showsRaw)}
            >
              {showsRaw ? "Hide" : "Show"} exact form
            </button>
          )}
        </div>
        {showsRaw && <RawForm step={step} facts={facts} />}
        <ProblemList problems={findings.problems.get(step.id)} />
      </div>
    </div>
  );
}
