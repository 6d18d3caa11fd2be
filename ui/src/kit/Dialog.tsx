import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type FormEvent, type ReactNode, useState } from "react";
import { Boundary } from "./Boundary";
import { Button, IconButton } from "./Button";
import css from "./Dialog.module.css";
import { Stack } from "./Layout";
import { ErrorNotice } from "./Notice";
import { NumberScope, useNewNumberScope } from "./typedNumbers";
import { useAction } from "./useAction";

interface DialogProps {
  title: ReactNode;
  description?: ReactNode;
  /** `full` keeps one height, whatever it holds. */
  size?: "small" | "medium" | "large" | "full";
  /** The body has no padding. */
  flush?: boolean;
  /** The buttons, with the main one last. */
  footer?: ReactNode;
  /** Makes the dialog a form, which Enter and a `type="submit"` button send. */
  onSubmit?: () => void;
  onClose: () => void;
  children?: ReactNode;
}

/** Open for as long as it is rendered. A click beside it does not close it, so nothing typed is lost. */
export function Dialog({
  title,
  description,
  size = "small",
  flush,
  footer,
  onSubmit,
  onClose,
  children,
}: DialogProps) {
  const [opener] = useState(document.activeElement);
  const scope = useNewNumberScope();
  const submit = (event: FormEvent<HTMLFormElement>) => {
    const form = event.currentTarget;
    event.preventDefault();
    event.stopPropagation();
    if (scope.numbers.allowSaving(() => form.requestSubmit())) onSubmit?.();
  };
  // The buttons go with the body: nothing is decided on what could not be shown.
  const fault = (error: unknown, retry: () => void) => (
    <div className={css.body}>
      <ErrorNotice error={error} actions={<Button onClick={retry}>Try again</Button>} />
    </div>
  );
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className={css.scrim} data-scrim>
          <Radix.Content
            className={clsx(css.dialog, css[size])}
            {...(description ? {} : { "aria-describedby": undefined })}
            onInteractOutside={(event) => event.preventDefault()}
            onOpenAutoFocus={focusDialog}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          >
            <form className={css.form} onSubmit={submit} noValidate>
              <div className={css.header}>
                <Radix.Title className={css.title}>{title}</Radix.Title>
                {description && (
                  <Radix.Description className={css.description}>{description}</Radix.Description>
                )}
              </div>
              <Boundary fallback={fault}>
                <NumberScope value={scope}>
                  {children && <div className={clsx(css.body, flush && css.flush)}>{children}</div>}
                  {footer && <div className={css.footer}>{footer}</div>}
                </NumberScope>
              </Boundary>
            </form>
            <IconButton className={css.close} icon={X} label="Close" onClick={onClose} />
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** Unless a field has `autoFocus`, the dialog itself takes the focus, so a stray key decides nothing. */
function focusDialog(event: Event) {
  event.preventDefault();
  // React's own attempt fails over another dialog, which at that moment still holds on to the focus.
  const dialog = event.target;
  if (dialog instanceof HTMLElement)
    (dialog.querySelector<HTMLElement>("[data-autofocus]") ?? dialog).focus();
}

interface ConfirmProps extends Pick<DialogProps, "title" | "description" | "size" | "onClose" | "children"> {
  /** The main button's words: a verb, never "OK". */
  confirm: string;
  cancel?: string;
  danger?: boolean;
  busy?: boolean;
  disabled?: boolean;
  error?: unknown;
  onConfirm: () => void;
}

/** A dialog with one thing to do, and a way out. */
export function ConfirmDialog({
  confirm,
  cancel = "Cancel",
  danger,
  busy,
  disabled,
  error,
  onConfirm,
  children,
  ...dialog
}: ConfirmProps) {
  const footer = (
    <>
      <Button onClick={dialog.onClose}>{cancel}</Button>
      <Button type="submit" variant={danger ? "danger" : "primary"} busy={busy} disabled={disabled}>
        {confirm}
      </Button>
    </>
  );
  return (
    <Dialog {...dialog} footer={footer} onSubmit={onConfirm}>
      {Boolean(children ?? error) && (
        <Stack gap={4}>
          {children}
          <ErrorNotice error={error} />
        </Stack>
      )}
    </Dialog>
  );
}

/** A `ConfirmDialog` that does its one thing itself: it closes when that succeeds, and otherwise says why not. */
export function ActionDialog({
  action,
  ...dialog
}: Omit<ConfirmProps, "busy" | "error" | "onConfirm"> & { action: () => Promise<unknown> }) {
  const { isPending, error, mutate } = useAction(action, { inline: true, onSuccess: dialog.onClose });
  return <ConfirmDialog {...dialog} busy={isPending} error={error} onConfirm={mutate} />;
}
