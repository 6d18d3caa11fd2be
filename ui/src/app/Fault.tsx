import { type ReactNode, useEffect, useState } from "react";
import { Boundary, Button, Dialog, ErrorNotice, Stack } from "../kit";
import css from "./App.module.css";
import { useRoute } from "../shell/router";

interface Props {
  title: string;
  error: unknown;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Fault({ title, error, actions, children }: Props) {
  return (
    <Stack className={css.fault}>
      <h1>{title}</h1>
      <ErrorNotice error={error} actions={actions} />
      {children}
    </Stack>
  );
}

/** Keeps a page's fault to that page. */
export function PageBoundary({ children }: { children: ReactNode }) {
  const fault = (error: unknown, retry: () => void) => (
    <Fault
      title="This page cannot be shown"
      error={error}
      actions={<Button onClick={retry}>Try again</Button>}
    />
  );
  return <Boundary fallback={fault}>{children}</Boundary>;
}

/** For what stands beside the pages: the sidebar, and dialogs that open from anywhere. */
export function PartBoundary({ children }: { children: ReactNode }) {
  return (
    <Boundary fallback={(error, retry) => <FaultDialog error={error} retry={retry} />}>{children}</Boundary>
  );
}

/** The part would fail again on what it was opened with, so it gets its next chance on the next page. */
function FaultDialog({ error, retry }: { error: unknown; retry: () => void }) {
  const [isOpen, setOpen] = useState(true);
  useEffect(() => {
    const stop = useRoute.subscribe(retry);
    return () => stop();
  }, [retry]);
  const footer = (
    <>
      <Button onClick={() => setOpen(false)}>Close</Button>
      <Button variant="primary" onClick={() => location.reload()}>
        Reload the window
      </Button>
    </>
  );
  return (
    isOpen && (
      <Dialog title="This cannot be shown" footer={footer} onClose={() => setOpen(false)}>
        <ErrorNotice error={error} />
      </Dialog>
    )
  );
}
