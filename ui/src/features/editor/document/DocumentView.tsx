import { Plus, X } from "lucide-react";
import { memo } from "react";
import type { Section, SectionKind } from "../../../bindings";
import { Button, IconButton, Markdown } from "../../../kit";
import { outlineOf } from "../../plan/outline";
import { sectionsOf, type ShownSection } from "../../plan/sections";
import { Sheet, StepList } from "../../plan/StepList";
import steps from "../../plan/steps.module.css";
import { addStep } from "../actions";
import { useEditor, usePlan, useSession } from "../session";
import { useDraftFindings } from "../useDraftFindings";
import css from "./document.module.css";
import { EditableStep } from "./EditableStep";
import { InPlace } from "./InPlace";
import { PlanChecks } from "./PlanChecks";

const PROMPTS: Record<SectionKind, string> = {
  objective: "What should this plan achieve?",
  scope: "What is included, and what is not?",
  assumptions: "What does it take for granted?",
  risks: "What could go wrong?",
  steps: "Anything to know before the steps?",
  tools_required: "Which systems and access does it need?",
  approval_points: "Where must someone decide?",
  validation: "How will you know that it worked?",
  rollback: "How do you get back if it goes wrong?",
  done_condition: "When is it finished?",
  other: "Write here",
};

export const DocumentView = memo(function DocumentView() {
  const session = useSession();
  const sections = usePlan((plan) => plan.sections);
  const addSection = () =>
    session.edit((plan) => ({
      ...plan,
      sections: [...plan.sections, { kind: "other", heading: "New section", body: "" }],
    }));
  return (
    <Sheet label="Draft">
      <Opening />
      {sectionsOf({ sections }).map((shown) => (
        <EditableSection key={shown.key} shown={shown} />
      ))}
      <Button small variant="ghost" icon={Plus} className={css.quiet} onClick={addSection}>
        Add a section
      </Button>
    </Sheet>
  );
});

function Opening() {
  const session = useSession();
  const [title, intro] = [usePlan((plan) => plan.title), usePlan((plan) => plan.intro)];
  const type = (field: "title" | "intro") => (text: string) =>
    session.edit((plan) => ({ ...plan, [field]: text }), field);
  return (
    <div>
      <InPlace
        oneLine
        plain
        label="Plan title"
        placeholder="Name this plan"
        className={steps.planTitle}
        value={title}
        onValue={type("title")}
      />
      <InPlace
        label="Introduction"
        placeholder="Add an introduction"
        className={steps.prose}
        value={intro}
        onValue={type("intro")}
      />
    </div>
  );
}

function EditableSection({
  shown: { key, section, at, exists, holdsSteps, holdsChecks },
}: {
  shown: ShownSection;
}) {
  const session = useSession();
  const { kind, heading, body } = section;
  const put = (next: Section[], field?: string) =>
    session.edit(
      (plan) => ({ ...plan, sections: plan.sections.toSpliced(at, exists ? 1 : 0, ...next) }),
      field && `${key} ${field}`,
    );
  return (
    <section>
      <div className={steps.heading}>
        {kind === "other" ? (
          <>
            <InPlace
              oneLine
              label="Section heading"
              placeholder="No heading"
              className={css.heading}
              value={heading}
              onValue={(text) => put([{ ...section, heading: text }], "heading")}
            />
            <IconButton small icon={X} label={`Remove the section “${heading}”`} onClick={() => put([])} />
          </>
        ) : (
          <h2>
            <Markdown inline text={heading} />
          </h2>
        )}
      </div>
      <InPlace
        label={heading || "Section text"}
        placeholder={PROMPTS[kind]}
        className={steps.prose}
        value={body}
        onValue={(text) => put([{ ...section, body: text }], "body")}
      />
      {holdsChecks && <PlanChecks kind={holdsChecks} />}
      {holdsSteps && <Steps />}
    </section>
  );
}

const Steps = memo(function Steps() {
  const session = useSession();
  const outline = usePlan(outlineOf);
  const selected = useEditor((state) => state.selected);
  const findings = useDraftFindings();
  const focus = selected.at(-1);
  return (
    <div className={css.steps}>
      <StepList planId={session.plan} outline={outline} focus={focus}>
        {(row) => (
          <EditableStep
            row={row}
            outline={outline}
            findings={findings}
            selected={selected.includes(row.step.id)}
            tabbable={focus === undefined || focus === row.step.id}
          />
        )}
      </StepList>
      <Button icon={Plus} className={css.addStep} onClick={() => addStep(session)}>
        {outline.rows.length ? "Add a step at the end" : "Add the first step"}
      </Button>
    </div>
  );
});
