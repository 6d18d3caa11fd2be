import clsx from "clsx";
import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { IconButton } from "./Button";
import css from "./Steps.module.css";

interface StepRowProps {
  /** A checkbox before the number. */
  lead?: ReactNode;
  number: string;
  /** What the row is, if not a step. */
  noun?: string;
  text: ReactNode;
  /** The step is left out. */
  struck?: boolean;
  roomy?: boolean;
  /** Small lines under the text. */
  remarks?: ReactNode;
  badges?: ReactNode;
  /** One click away, unless `open`. */
  details?: ReactNode;
  open?: boolean;
}

/** One numbered step in a `List` or a `LongList`. */
export function StepRow({
  lead,
  number,
  noun = "step",
  text,
  struck,
  roomy,
  remarks,
  badges,
  details,
  open = false,
}: StepRowProps) {
  const [toggled, setToggled] = useState<boolean | null>(null);
  const isOpen = toggled ?? open;
  return (
    <li className={clsx(roomy && css.roomy)}>
      <div className={css.row}>
        <div className={lead ? css.lead : undefined}>{lead}</div>
        <span className={css.number}>{number}</span>
        <div className={clsx(css.text, struck && css.struck)}>{text}</div>
        <div className={css.badges}>{badges}</div>
        <div className={css.toggle}>
          {details && (
            <IconButton
              small
              icon={isOpen ? ChevronUp : ChevronDown}
              label={`Details of ${noun} ${number}`}
              aria-expanded={isOpen}
              onClick={() => setToggled(!isOpen)}
            />
          )}
        </div>
        <div className={css.remarks}>{remarks}</div>
      </div>
      {isOpen && details && <div className={css.details}>{details}</div>}
    </li>
  );
}
