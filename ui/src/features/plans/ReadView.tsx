import { CircleCheck } from "lucide-react";
import { type ReactNode, useEffect, useMemo } from "react";
import type { MissingColumn, Plan, PlanView } from "../../bindings";
import {
  budgetInWords,
  Disclosure,
  Facts,
  humanize,
  Markdown,
  RiskBadge,
  Row,
  TextBlock,
  Time,
  ValueView,
  VisibleText,
} from "../../kit";
import { CommentMark } from "../comments";
import { HowItWasPlanned } from "../planner";
import { KeptAnswers } from "../questions";
import { findingsOf } from "../plan/findings";
import { expressionsOf, readFormulas, useFormulas } from "../plan/formulas";
import { outlineOf } from "../plan/outline";
import { useTools } from "../plan/queries";
import { ReadStep } from "../plan/ReadStep";
import { sectionsOf, type ShownSection } from "../plan/sections";
import { ProblemList } from "../plan/StepBadges";
import { FoldButton, Sheet, StepList } from "../plan/StepList";
import css from "../plan/steps.module.css";
import { checkWords, listWords, policyWords } from "../plan/words";

interface ReadViewProps {
  view: PlanView;
  missing: MissingColumn[];
  selected: string | undefined;
  onSelect: (id: string) => void;
}

export function ReadView({ view, missing, selected, onSelect }: ReadViewProps) {
  const { plan, content, version } = view;
  const outline = outlineOf(content);
  const problems = useMemo(() => [...view.problems, ...missing.map((it) => it.problem)], [view, missing]);
  const findings = findingsOf(view.assessment, problems);
  const tools = useTools();
  const formula = useFormulas(content.checks.map(({ check }) => check));
  useEffect(() => {
    // Also of the steps that are out of view.
    void readFormulas(outline.rows.flatMap(({ step }) => expressionsOf(step)));
  }, [outline]);
  const checksOf = ({ holdsChecks }: ShownSection) =>
    content.checks.filter((check) => check.kind === holdsChecks);
  const isEmpty = (shown: ShownSection) =>
    !shown.section.body.trim() &&
    !shown.holdsSteps &&
    checksOf(shown).length === 0 &&
    shown.section.kind !== "other";
  const sections = sectionsOf(content);
  const leftEmpty = sections.filter((it) => it.exists && isEmpty(it)).map((it) => it.section.heading);
  return (
    <Sheet label="Plan">
      <Summary view={view} />
      <ProblemList problems={findings.problems.get(null)} />
      {content.intro && (
        <div data-comment-plan>
          <Markdown text={content.intro} className={css.prose} />
        </div>
      )}
      {sections
        .filter((it) => !isEmpty(it))
        .map((shown) => {
          const { heading, body } = shown.section;
          return (
            <section key={shown.key} data-comment-section={heading}>
              <div className={css.heading}>
                {heading && (
                  <h2>
                    <Markdown inline text={heading} />
                  </h2>
                )}
                {shown.exists && heading && (
                  <CommentMark version={version.number} place={{ kind: "section", heading }} name={heading} />
                )}
              </div>
              {body && <Markdown text={body} className={css.prose} />}
              {checksOf(shown).map(({ text, check }, index) => (
                <div key={index} className={css.check}>
                  <CircleCheck />
                  <div>
                    <Markdown inline text={text} />
                    <p className="muted small">
                      <VisibleText
                        text={`The run checks that ${checkWords(formula(check), { outline, tools })}`}
                      />
                    </p>
                  </div>
                </div>
              ))}
              {shown.holdsSteps && outline.rows.length === 0 && (
                <p className="muted">This plan has no steps yet. Choose Edit to add some.</p>
              )}
              {shown.holdsSteps && (
                <StepList planId={plan} outline={outline} focus={selected}>
                  {(row) => (
                    <ReadStep
                      row={row}
                      outline={outline}
                      findings={findings}
                      selected={row.step.id === selected}
                      onSelect={() => onSelect(row.step.id)}
                    >
                      <CommentMark
                        version={version.number}
                        place={{ kind: "step", id: row.step.id }}
                        name={`step ${row.number}`}
                      />
                      {row.step.children.length > 0 && (
                        <FoldButton planId={plan} id={row.step.id} number={row.number} />
                      )}
                    </ReadStep>
                  )}
                </StepList>
              )}
            </section>
          );
        })}
      <KeptAnswers plan={plan} headingClass={css.heading} />
      {leftEmpty.length > 0 && (
        <p className="muted">
          <VisibleText text={`Left empty: ${listWords(leftEmpty)}.`} />
        </p>
      )}
      <HowItWasPlanned plan={plan} />
      {content.front_matter && (
        <Disclosure label="Other information in the file">
          <TextBlock text={content.front_matter} />
        </Disclosure>
      )}
    </Sheet>
  );
}

function Summary({ view: { content, assessment, version, folder, has_own_folder } }: { view: PlanView }) {
  const facts: [string, ReactNode][] = [
    [
      "Risk",
      <Row key="risk" wrap>
        <RiskBadge risk={assessment.risk} short />
        {assessment.reason}
      </Row>,
    ],
    [
      "Saved",
      <span key="saved">
        By <VisibleText text={version.author} />, <Time at={version.saved_at} />
        {version.note && <VisibleText text={`: ${version.note}`} />}
      </span>,
    ],
    ["Inputs", content.inputs.length > 0 && <Inputs key="inputs" plan={content} />],
    [
      "Budget",
      Object.values(content.budget).some((limit) => limit !== null) && budgetInWords(content.budget),
    ],
    ["Meant to repeat", content.recurring && humanize(content.recurring)],
    ["If a step fails", content.on_failure && policyWords(content.on_failure)],
    ["Working folder", has_own_folder && folder && <VisibleText key="folder" text={folder} />],
  ];
  return (
    <header className={css.summary} data-comment-plan>
      <p className={css.planTitle}>
        <VisibleText text={content.title} />
      </p>
      <Facts facts={facts.filter(([, value]) => Boolean(value))} />
    </header>
  );
}

function Inputs({ plan }: { plan: Plan }) {
  return plan.inputs.map(({ name, description, default: usual }) => (
    <div key={name}>
      <VisibleText text={humanize(name)} />:{" "}
      {usual === null ? "chosen at approval" : <ValueView value={usual} />}
      {description && (
        <span className="muted">
          {" "}
          · <VisibleText text={description} />
        </span>
      )}
    </div>
  ));
}
