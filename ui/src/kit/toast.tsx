import { CircleAlert, CircleCheck, X } from "lucide-react";
import { create } from "zustand";
import { Button, IconButton } from "./Button";
import { Cancelled, explain } from "./errors";
import css from "./Notice.module.css";

interface Toast {
  message: string;
  hint?: string;
  failed?: boolean;
  action?: { label: string; onSelect: () => void };
}

const MOST_SHOWN = 3;
const useToasts = create<Toast[]>(() => []);

function dismiss(gone: Toast) {
  useToasts.setState((all) => all.filter((shown) => shown !== gone), true);
}

function show(next: Toast, seconds: number) {
  useToasts.setState(
    (all) => [...all.filter((shown) => shown.message !== next.message), next].slice(-MOST_SHOWN),
    true,
  );
  setTimeout(() => dismiss(next), seconds * 1000);
}

export function toast(message: string, action?: Toast["action"]) {
  show({ message, action }, action ? 10 : 4);
}

export function toastError(error: unknown) {
  if (!(error instanceof Cancelled)) show({ ...explain(error), failed: true }, 20);
}

export function toastRefusal(message: string, hint: string) {
  show({ message, hint, failed: true }, 10);
}

export function Toasts() {
  return (
    <div className={css.toasts} aria-live="polite">
      {useToasts().map((shown) => (
        <div key={shown.message} className={css.toast} data-tone={shown.failed ? "danger" : "good"}>
          {shown.failed ? <CircleAlert /> : <CircleCheck />}
          <div className={css.text}>
            <p className={css.title}>{shown.message}</p>
            {shown.hint && <p className="muted">{shown.hint}</p>}
          </div>
          {shown.action && (
            <Button
              small
              onClick={() => {
                if (!useToasts.getState().includes(shown)) return;
                dismiss(shown);
                shown.action?.onSelect();
              }}
            >
              {shown.action.label}
            </Button>
          )}
          <IconButton small icon={X} label="Dismiss" onClick={() => dismiss(shown)} />
        </div>
      ))}
    </div>
  );
}
