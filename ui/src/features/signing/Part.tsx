import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "../../kit";
import css from "./signing.module.css";

/** One labelled part of a request. */
export function Part({ label, children }: { label: string; children: ReactNode }) {
  return (
    <section aria-label={label}>
      <h3 className={css.label}>{label}</h3>
      {children}
    </section>
  );
}

/** A remark that must not be missed. */
export function Flag({ tone, icon: Icon, children }: { tone: Tone; icon: LucideIcon; children: ReactNode }) {
  return (
    <p className={css.flag} data-tone={tone}>
      <Icon />
      <span>{children}</span>
    </p>
  );
}
