import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./Badge";
import { Cancelled, explain } from "./errors";
import { Row } from "./Layout";
import css from "./Notice.module.css";

const ICONS: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  good: CircleCheck,
  caution: TriangleAlert,
  serious: TriangleAlert,
  danger: CircleAlert,
};

interface NoticeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Notice({
  tone = "neutral",
  icon: Icon = ICONS[tone],
  title,
  actions,
  children,
}: NoticeProps) {
  return (
    <div className={css.notice} data-tone={tone} role={tone === "danger" ? "alert" : "status"}>
      <Icon />
      <div className={css.text}>
        {title && <p className={css.title}>{title}</p>}
        {children}
      </div>
      {actions && <Row className={css.actions}>{actions}</Row>}
    </div>
  );
}

/** What happened and what to do. Shows nothing while there is no error. */
export function ErrorNotice({ error, actions }: { error: unknown; actions?: ReactNode }) {
  if (!error || error instanceof Cancelled) return null;
  const { message, hint } = explain(error);
  return (
    <Notice tone="danger" title={message} actions={actions}>
      {hint.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}
    </Notice>
  );
}

export function Loading({ children = "Loading…" }: { children?: string }) {
  return (
    <div className={css.loading} role="status">
      <LoaderCircle className="spin" />
      {children}
    </div>
  );
}

/** A query's data once it is there, and until then its progress or its error. */
export function Loaded<T>({
  query,
  children,
}: {
  query: UseQueryResult<T, unknown>;
  children: (data: T) => ReactNode;
}) {
  if (query.isError) return <ErrorNotice error={query.error} />;
  return query.isPending ? <Loading /> : children(query.data);
}
