import type { ReactNode } from "react";
import { Stack } from "../../kit";
import type { OtherTab } from "../outcome";
import css from "./signing.module.css";

export const STEPS = "steps";

/** The mechanism, one click behind the outcome. `beside` is what the plan says of itself. */
export function stepsTab(steps: ReactNode, beside?: ReactNode): OtherTab {
  const content = (
    <div className={css.columns}>
      <Stack className={css.main} tabIndex={0} role="group" aria-label="The steps">
        {steps}
      </Stack>
      {beside && (
        <Stack className={css.side} tabIndex={0} role="group" aria-label="About the plan">
          {beside}
        </Stack>
      )}
    </div>
  );
  return { value: STEPS, label: "Steps", content };
}
