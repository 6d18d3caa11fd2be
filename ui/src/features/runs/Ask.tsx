import { type ReactNode, useId } from "react";
import { Card, Stack } from "../../kit";
import css from "./runs.module.css";

/** A card for something that a person is asked. */
export function Ask({ title, children }: { title: ReactNode; children: ReactNode }) {
  const id = useId();
  return (
    <Card className={css.ask} role="group" aria-labelledby={id}>
      <Stack>
        <h2 id={id} className={css.question}>
          {title}
        </h2>
        {children}
      </Stack>
    </Card>
  );
}
