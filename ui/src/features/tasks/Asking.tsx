import type { FormEvent, ReactNode } from "react";
import { ErrorNotice, Row, Section, Stack } from "../../kit";
import css from "./tasks.module.css";

interface AskingProps {
  title: ReactNode;
  description?: ReactNode;
  error?: unknown;
  /** The main one last. */
  buttons: ReactNode;
  onSubmit?: () => void;
  children: ReactNode;
}

/** The form of one phase. Its buttons and its error stay in sight under a long form. */
export function Asking({ title, description, error, buttons, onSubmit, children }: AskingProps) {
  const submit = (event: FormEvent) => {
    event.preventDefault();
    onSubmit?.();
  };
  return (
    <form onSubmit={submit} noValidate>
      <Section title={title} description={description}>
        <Stack gap={5} className={css.fields}>
          {children}
        </Stack>
      </Section>
      <Stack className={css.buttons}>
        <ErrorNotice error={error} />
        <Row>{buttons}</Row>
      </Stack>
    </form>
  );
}
