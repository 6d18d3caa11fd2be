import { CircleCheck, CircleHelp, Eye, Mail, ShieldX, SkipForward, Undo2 } from "lucide-react";
import { useMemo, useState } from "react";
import { navigate } from "../../shell/router";
import type { Exception, ExceptionKind } from "../../bindings";
import { Badge, Dialog, EmptyState, formatDateTime, type Look, reveal, Segmented } from "../../kit";
import css from "./history.module.css";
import { Opener, PagedList } from "./PagedList";
import { useExceptions } from "./queries";
import { NothingFits } from "./RunsTable";
import { isEverything, kindsOf, useShown } from "./state";

const LOOKS: Record<ExceptionKind, Look> = {
  refusal: { label: "Refused", tone: "caution", icon: ShieldX },
  unknown_outcome: { label: "Outcome unknown", tone: "serious", icon: CircleHelp },
  skipped: { label: "Skipped", tone: "neutral", icon: SkipForward },
  failed_rollback: { label: "Not undone", tone: "danger", icon: Undo2 },
  read: { label: "Read", tone: "neutral", icon: Eye },
  sample: { label: "Sample", tone: "neutral", icon: Mail },
};

const KINDS = [
  { value: "all", label: "All" },
  { value: "refusal", label: "Refusals" },
  { value: "unknown_outcome", label: "Unknown outcomes" },
  { value: "skipped", label: "Skipped steps" },
  { value: "failed_rollback", label: "Failed rollbacks" },
  { value: "read", label: "Agents’ reads" },
] as const;

export function ExceptionsTable() {
  const { query, kind } = useShown();
  const filters = useMemo(() => [query, kind], [query, kind]);
  const none = (
    <EmptyState icon={CircleCheck} title="Nothing out of the ordinary">
      Refusals, unknown outcomes, skipped steps and failed rollbacks are listed here as they happen.
    </EmptyState>
  );
  return (
    <>
      <div className={css.chips}>
        <Segmented
          label="Kind"
          options={KINDS}
          value={kind}
          onChange={(kind) => useShown.setState({ kind })}
        />
      </div>
      <PagedList
        label="Exceptions"
        pages={useExceptions(query, kindsOf(kind))}
        filters={filters}
        columns={css.exceptionColumns}
        headings={["What happened", "When", "Kind"]}
        empty={isEverything(query) ? none : <NothingFits what="exception" />}
      >
        {(exception) => <Cells {...exception} />}
      </PagedList>
    </>
  );
}

function Cells({ at, kind, plan, title, run, step, message, answer }: Exception) {
  const [isOpen, setIsOpen] = useState(false);
  const { label, ...look } = LOOKS[kind];
  const open = () => {
    if (run) navigate({ page: "run", run });
    else if (plan) navigate({ page: "plan", plan });
    else setIsOpen(true);
  };
  return (
    <>
      <Opener
        title={message}
        detail={[title ?? "Outside any plan", step, answer].filter(Boolean).join(" · ")}
        onOpen={open}
      />
      <time className={css.cell} dateTime={at}>
        {formatDateTime(at)}
      </time>
      <div>
        <Badge {...look}>{label}</Badge>
      </div>
      {isOpen && <Dialog title={label} description={reveal(message)} onClose={() => setIsOpen(false)} />}
    </>
  );
}
