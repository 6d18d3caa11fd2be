import type { ReactNode } from "react";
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
