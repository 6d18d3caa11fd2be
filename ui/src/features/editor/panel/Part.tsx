import type { ReactNode } from "react";
import css from "./panel.module.css";

/** A headed group of settings in the side panel. */
export function Part({ title, hint, children }: { title: string; hint?: string; children: ReactNode }) {
  return (
    <section className={css.part} aria-label={title}>
      <div>
        <h3>{title}</h3>
        {hint && <p className="muted small">{hint}</p>}
      </div>
      {children}
    </section>
  );
}
