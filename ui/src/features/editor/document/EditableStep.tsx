import clsx from "clsx";
import { GripVertical } from "lucide-react";
import { type KeyboardEvent, memo, type MouseEvent } from "react";
import { Markdown } from "../../../kit";
import type { Findings } from "../../plan/findings";
import { useFolds } from "../../plan/folds";
import { type Outline, outlineOf, phasesOf, type Row } from "../../plan/outline";
import { ProblemList, StepBadges } from "../../plan/StepBadges";
import { FoldButton } from "../../plan/StepList";
import { ActionSentence, StepNotes } from "../../plan/StepNotes";
import steps from "../../plan/steps.module.css";
import { addStep, stepActions } from "../actions";
import { changeAndFocus, focusOn, PANEL_ACTION, stepControl } from "../focus";
import { useSession } from "../session";
import { StepMenu } from "../StepMenu";
import css from "./document.module.css";
import { InPlace } from "./InPlace";
import { startReorder } from "./reorder";

interface EditableStepProps {
  row: Row;
  outline: Outline;
  findings: Findings;
  selected: boolean;
  /** The Tab key stops at one step only. The arrow keys go to the others. */
  tabbable: boolean;
}

/** Every key stroke makes a new outline. A row follows the rest of it when the next findings arrive. */
const same = (a: EditableStepProps, b: EditableStepProps) =>
  a.row.step === b.row.step &&
  a.row.number === b.row.number &&
  a.findings === b.findings &&
  a.selected === b.selected &&
  a.tabbable === b.tabbable;

export const EditableStep = memo(function EditableStep({
  row,
  outline,
  findings,
  selected,
  tabbable,
}: EditableStepProps) {
  const session = useSession();
  const folds = useFolds(session.plan);
  const { step, number } = row;
  const { id } = step;
  const facts = findings.steps.get(id);
  const tabIndex = tabbable ? 0 : -1;

  const click = (event: MouseEvent<HTMLElement>) => {
    // A menu's clicks arrive here too, although it is drawn elsewhere.
    if (
      !(event.target instanceof Node && event.currentTarget.contains(event.target)) ||
      event.target instanceof HTMLTextAreaElement
    )
      return;
    const others = session.selected.filter((other) => other !== id);
    const adds = event.shiftKey || event.ctrlKey || event.metaKey;
    session.select(adds && selected ? others : adds ? [...others, id] : [id]);
  };
  const arrowKeys = (part: "number" | "title") => (event: KeyboardEvent) => {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by || event.ctrlKey || event.metaKey || (event.shiftKey && part === "title")) return;
    event.preventDefault();
    if (event.altKey)
      return stepActions(session, [id])
        .find((it) => it.id === (by < 0 ? "step.up" : "step.down"))
        ?.run();
    const shown = outlineOf(session.work.plan).rows.filter(
      (it) => !phasesOf(it).some((phase) => folds.has(phase.step.id)),
    );
    const next = shown[shown.findIndex((it) => it.step.id === id) + by]?.step.id;
    if (next === undefined) return;
    const kept = event.shiftKey ? [...new Set([...session.selected, id])] : [];
    const chosen = kept.includes(next)
      ? [...kept.filter((it) => it !== id && it !== next), next]
      : [...kept, next];
    changeAndFocus(
      () => session.select(chosen),
      () => stepControl(next, part),
    );
  };

  return (
    <div className={clsx(steps.step, css.step, selected && steps.selected)} onClick={click}>
      <button
        type="button"
        className={clsx(steps.number, css.grip, step.children.length > 0 && steps.phase)}
        data-part="number"
        tabIndex={tabIndex}
        aria-label={`Step ${number}`}
        aria-pressed={selected}
        title="Drag to move this step"
        onPointerDown={(event) => startReorder(session, id, event)}
        onKeyDown={(event) => {
          arrowKeys("number")(event);
          if (event.key !== "Enter" || !selected) return;
          event.preventDefault();
          focusOn(PANEL_ACTION);
        }}
      >
        <GripVertical />
        {number}
      </button>
      <div className={steps.body}>
        <div className={steps.head}>
          <InPlace
            oneLine
            label={`Title of step ${number}`}
            placeholder="What happens in this step?"
            className={css.stepTitle}
            data-part="title"
            tabIndex={tabIndex}
            value={step.title}
            onValue={(title) => session.editStep(id, { title }, "title")}
            onFocus={() => session.select([id])}
            onKeyDown={(event) =>
              event.key === "Enter" && event.defaultPrevented
                ? addStep(session, id)
                : arrowKeys("title")(event)
            }
          />
          {step.children.length > 0 && <FoldButton planId={session.plan} id={id} number={number} />}
          <StepMenu id={id} label={`More about step ${number}`} tabIndex={tabIndex} />
        </div>
        <p className={clsx(steps.sentence, css.sentence)}>
          <ActionSentence step={step} facts={facts} />
        </p>
        {step.description && <Markdown text={step.description} className={steps.description} />}
        <StepNotes row={row} outline={outline} facts={facts} />
        <div className={steps.badges}>{facts && <StepBadges step={facts} />}</div>
        <ProblemList problems={findings.problems.get(id)} />
      </div>
    </div>
  );
}, same);
