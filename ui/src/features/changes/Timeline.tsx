import { useQuery } from "@tanstack/react-query";
import {
  BookOpen,
  CircleCheck,
  CircleX,
  Ellipsis,
  GitCompareArrows,
  MessageSquareWarning,
  RotateCcw,
} from "lucide-react";
import { useState } from "react";
import { navigate } from "../../shell/router";
import {
  type ApprovalState,
  type ApprovalView,
  commands,
  type Decision,
  type PlanView,
  type VersionInfo,
} from "../../bindings";
import {
  Button,
  ConfirmDialog,
  ErrorNotice,
  IconButton,
  Menu,
  MenuItem,
  reveal,
  RiskBadge,
  Row,
  Spacer,
  Time,
  toast,
  useAction,
} from "../../kit";
import css from "./Timeline.module.css";

const BATCH = 50;

const STATUSES: Record<ApprovalState, string> = {
  live: "It is still valid.",
  incomplete: "It needs more signatures.",
  spent: "It has been used.",
  expired: "It has expired.",
  withdrawn: "It was withdrawn.",
  voided: "A later version voided it.",
};

interface TimelineProps {
  view: PlanView;
  from: number | undefined;
  to: number;
  onLook: (version: number, since?: number) => void;
}

/** Every version, newest first, with who wrote it and how people answered. */
export function Timeline({ view, from, to, onLook }: TimelineProps) {
  const { plan, versions, decisions } = view;
  const latest = view.version.number;
  const [restoring, setRestoring] = useState<number | null>(null);
  const [shown, setShown] = useState(BATCH);
  const approvals = useQuery({
    queryKey: [["approvals", "plans", "runs"], plan, "timeline"],
    queryFn: () => commands.approvals(plan),
  });
  const entry = (version: VersionInfo) => {
    const { number } = version;
    return (
      <li key={number} className={css.version} data-compared={number === from || number === to || undefined}>
        <Row>
          <button
            type="button"
            className={css.name}
            aria-current={number === to}
            onClick={() => onLook(number, number > 1 ? number - 1 : undefined)}
          >
            Version {number}
          </button>
          <RiskBadge risk={version.risk} short />
          <Spacer />
          <Menu trigger={<IconButton small icon={Ellipsis} label={`More about version ${number}`} />}>
            <MenuItem
              icon={BookOpen}
              onSelect={() => navigate({ page: "plan", plan, view: "read", version: number })}
            >
              Read this version
            </MenuItem>
            <MenuItem
              icon={GitCompareArrows}
              disabled={number === latest}
              onSelect={() => onLook(latest, number)}
            >
              Compare with the latest
            </MenuItem>
            <MenuItem
              icon={RotateCcw}
              disabled={number === latest || view.archived}
              onSelect={() => setRestoring(number)}
            >
              Restore this version…
            </MenuItem>
          </Menu>
        </Row>
        <Origin version={version} />
        {approvals.data
          ?.filter((approval) => approval.version === number && approval.run === null)
          .map((approval) => (
            <Signature key={approval.approval} approval={approval} />
          ))}
        {decisions
          .filter((decision) => decision.version === number)
          .map((decision) => (
            <Objection key={decision.at} decision={decision} />
          ))}
      </li>
    );
  };
  return (
    <aside className={css.timeline} aria-label="Versions">
      <ErrorNotice error={approvals.error} />
      <ol>{versions.slice(-shown).reverse().map(entry)}</ol>
      {versions.length > shown && (
        <Button small variant="ghost" onClick={() => setShown(shown + BATCH)}>
          Show older versions
        </Button>
      )}
      {restoring !== null && (
        <RestoreDialog
          plan={plan}
          version={restoring}
          latest={latest}
          onClose={() => setRestoring(null)}
          onRestored={(saved) => onLook(saved, saved - 1)}
        />
      )}
    </aside>
  );
}

function Origin({
  version: { number, author, saved_at: savedAt, note, source, material },
}: {
  version: VersionInfo;
}) {
  return (
    <>
      <p className="small muted">
        {reveal(author)}, <Time at={savedAt} />
        {source && <>, from {reveal(source.name)}</>}
      </p>
      {note && <p className={css.note}>{reveal(note)}</p>}
      {number > 1 && !material && <p className="small muted">Cosmetic: approvals carried over.</p>}
    </>
  );
}

function Signature({ approval: { by, signed_at: signedAt, state, note } }: { approval: ApprovalView }) {
  return (
    <div className={css.answer} data-tone={state === "live" || state === "spent" ? "good" : "neutral"}>
      <CircleCheck />
      <div>
        {by} approved it <Time at={signedAt} />. {STATUSES[state]}
        {note && <p className={css.excerpt}>{reveal(note)}</p>}
      </div>
    </div>
  );
}

function Objection({ decision: { state, by, note, at } }: { decision: Decision }) {
  const rejected = state === "rejected";
  const Icon = rejected ? CircleX : MessageSquareWarning;
  return (
    <div className={css.answer} data-tone={rejected ? "danger" : "caution"}>
      <Icon />
      <div>
        {by} {rejected ? "rejected it" : "asked for changes"} <Time at={at} />
        {note && <p className={css.excerpt}>{reveal(note)}</p>}
      </div>
    </div>
  );
}

interface RestoreProps {
  plan: string;
  version: number;
  latest: number;
  onRestored: (version: number) => void;
  onClose: () => void;
}

function RestoreDialog({ plan, version, latest, onRestored, onClose }: RestoreProps) {
  const restore = useAction(() => commands.restoreVersion(plan, version, latest), {
    inline: true,
    onSuccess: (saved) => {
      onClose();
      if (!saved.added) return toast(`Version ${latest} already says the same, so nothing was added.`);
      toast(`Version ${version} was restored as version ${saved.version}.`);
      onRestored(saved.version);
    },
  });
  return (
    <ConfirmDialog
      title={`Restore version ${version}?`}
      description={`Its text becomes version ${latest + 1}, and every other version is kept. An approval that a later version voided does not come back.`}
      confirm="Restore"
      busy={restore.isPending}
      error={restore.error}
      onConfirm={() => restore.mutate()}
      onClose={onClose}
    />
  );
}
