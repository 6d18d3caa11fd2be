import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ComponentProps, type ReactNode, use, useId, useState } from "react";
import css from "./Layout.module.css";
import { NumberScope } from "./typedNumbers";

/** `gap` is a step of the spacing scale. */
type BoxProps = ComponentProps<"div"> & { gap?: 1 | 2 | 3 | 4 | 5 | 6 };

export function Stack({ gap = 3, className, style, ...rest }: BoxProps) {
  return (
    <div className={clsx(css.stack, className)} style={{ gap: `var(--space-${gap})`, ...style }} {...rest} />
  );
}

export function Row({ gap = 2, wrap, className, style, ...rest }: BoxProps & { wrap?: boolean }) {
  return (
    <div
      className={clsx(css.row, wrap && css.wrap, className)}
      style={{ gap: `var(--space-${gap})`, ...style }}
      {...rest}
    />
  );
}

export function Spacer() {
  return <div className={css.spacer} />;
}

export function Card({ className, ...rest }: ComponentProps<"div">) {
  return <div className={clsx(css.card, css.padded, className)} {...rest} />;
}

interface SectionProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, actions, children }: SectionProps) {
  const id = useId();
  return (
    <section aria-labelledby={id}>
      <Row className={css.sectionHead}>
        <div className={css.spacer}>
          <h2 id={id}>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        {actions}
      </Row>
      {children}
    </section>
  );
}

/** Details that are one click away. */
export function Disclosure({ label, children }: { label: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  const { numbers } = use(NumberScope);
  // Closing it would drop a number that was not understood.
  const toggle = () => setOpen(!open || !numbers.allowSaving(toggle));
  return (
    <Stack gap={2}>
      <button type="button" className={css.summary} aria-expanded={open} onClick={toggle}>
        <ChevronRight />
        {label}
      </button>
      {open && children}
    </Stack>
  );
}

export function Kbd({ children }: { children: string }) {
  return <kbd className={css.kbd}>{children}</kbd>;
}
