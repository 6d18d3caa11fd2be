import clsx from "clsx";
import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Row, Spacer } from "./Layout";
import css from "./Layout.module.css";
import { NumberScope, useNewNumberScope } from "./typedNumbers";

interface PageProps {
  title: ReactNode;
  /** The list that this page belongs to. */
  parent?: { label: string; onOpen: () => void };
  /** Badges beside the title. */
  meta?: ReactNode;
  actions?: ReactNode;
  /** `flush` neither pads nor scrolls: the children fill a column. */
  layout?: "wide" | "narrow" | "flush";
  children: ReactNode;
}

export function Page({ title, parent, meta, actions, layout = "wide", children }: PageProps) {
  return (
    <NumberScope value={useNewNumberScope()}>
      <div className={css.page}>
        <header className={css.header}>
          {parent && (
            <>
              <button type="button" className={css.crumb} onClick={parent.onOpen}>
                {parent.label}
              </button>
              <ChevronRight />
            </>
          )}
          <h1 className="truncate">{title}</h1>
          {meta}
          <Spacer />
          {actions}
        </header>
        {layout === "flush" ? (
          <div className={css.flush}>{children}</div>
        ) : (
          <div className={css.body} tabIndex={0} role="group" aria-label="Page">
            <div className={clsx(css.content, layout === "narrow" && css.narrow)}>{children}</div>
          </div>
        )}
      </div>
    </NumberScope>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  /** What to do next. */
  children: ReactNode;
}

export function EmptyState({ icon: Icon, title, actions, children }: EmptyStateProps) {
  return (
    <div className={css.empty}>
      <div className={css.emptyIcon}>
        <Icon />
      </div>
      <h2>{title}</h2>
      <p className="muted">{children}</p>
      {actions && <Row className={css.emptyActions}>{actions}</Row>}
    </div>
  );
}
