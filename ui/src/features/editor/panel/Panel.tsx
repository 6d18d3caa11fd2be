import { type KeyboardEvent, memo, useMemo } from "react";
import { Button, count, NumberScope, Stack } from "../../../kit";
import { stepActions } from "../actions";
import { focusOn, stepControl } from "../focus";
import { useEditor, useSession } from "../session";
import css from "./panel.module.css";
import { PlanSettings } from "./PlanSettings";
import { StepSettings } from "./StepSettings";

/** The settings of what is selected: a step, several, or else the plan. */
export const Panel = memo(function Panel() {
  const session = useSession();
  const selected = useEditor((state) => state.selected);
  const [first] = selected;
  const scope = useMemo(() => {
    const name = first ?? "";
    const isShown = () => document.querySelector<HTMLElement>("[data-panel]")?.dataset.panel === name;
    return { numbers: session.numbers, place: { name, isShown } };
  }, [session, first]);
  const backToStep = (event: KeyboardEvent<HTMLElement>) => {
    const isOwn = event.target instanceof Node && event.currentTarget.contains(event.target);
    if (event.key !== "Escape" || !isOwn || first === undefined || event.defaultPrevented) return;
    event.preventDefault();
    focusOn(stepControl(first, "number"));
  };
  return (
    <aside
      key={selected.length === 1 ? first : selected.length}
      className={css.panel}
      aria-label={first === undefined ? "Plan settings" : "Step settings"}
      data-panel={selected.length > 1 ? " " : scope.place.name}
      onKeyDown={backToStep}
    >
      <NumberScope value={scope}>
        {first === undefined && <PlanSettings />}
        {first !== undefined && selected.length === 1 && <StepSettings id={first} />}
      </NumberScope>
      {selected.length > 1 && (
        <>
          <div className={css.head}>
            <h2>{count(selected.length, "step")} selected</h2>
          </div>
          <Stack gap={2} className={css.part}>
            {stepActions(session, selected)
              .slice(-3)
              .map(({ id, title, icon, run }) => (
                <Button key={id} icon={icon} data-part="action" onClick={run}>
                  {title}
                </Button>
              ))}
          </Stack>
        </>
      )}
    </aside>
  );
});
