import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./Badge";
import css from "./text.module.css";

/** A remark that must not be missed. */
export function Flag({ tone, icon: Icon, children }: { tone: Tone; icon: LucideIcon; children: ReactNode }) {
  return (
    <p className={css.flag} data-tone={tone}>
      <Icon />
      <span>{children}</span>
    </p>
  );
}
