import { FileText, FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "../../shell/router";
import { type ApprovalView, commands, type RunView } from "../../bindings";
import {
  Button,
  formatDateTime,
  formatDuration,
  Meter,
  reveal,
  RiskBadge,
  Row,
  Stack,
  Time,
  useAction,
  ValueView,
} from "../../kit";
import { WithdrawButton } from "../approval";
import css from "./runs.module.css";

export function RunFacts({ view }: { view: RunView }) {
  const { plan, version, budget, used } = view;
  const showFolder = useAction(() => commands.reveal(view.folder));
  return (
    <aside aria-label="About this run" className={css.aside}>
      <Stack gap={4}>
        <Fact label="Plan">
          <Row wrap>
            <Button small icon={FileText} onClick={() => navigate({ page: "plan", plan, version })}>
              Version {version}
            </Button>
            <RiskBadge risk={view.risk} />
          </Row>
        </Fact>
        <Fact label="Started">
          <p>
            {formatDateTime(view.started_at)}
            <br />
            by {reveal(view.started_by)}
          </p>
        </Fact>
        {view.approvals.length > 0 && (
          <Fact label="Signed">
            {view.approvals.map((approval) => (
              <Signature key={approval.approval} approval={approval} isNeeded={!view.ended_at} />
            ))}
          </Fact>
        )}
        {Object.keys(view.inputs).length > 0 && (
          <Fact label="Inputs">
            <ValueView value={view.inputs} />
          </Fact>
        )}
        <Fact label="Budget used">
          <Used label="Steps" used={used.steps} most={budget.max_steps} show={String} />
          <Used label="Time" used={used.time} most={budget.max_wall_time} show={formatDuration} />
          {(budget.max_cost !== null || Number(used.cost) > 0) && (
            <Used label="Cost" used={used.cost} most={budget.max_cost} show={String} />
          )}
        </Fact>
        <Fact label="Working folder">
          <p>{reveal(view.folder)}</p>
          <Row>
            <Button small icon={FolderOpen} onClick={() => showFolder.mutate()}>
              Show the folder
            </Button>
          </Row>
        </Fact>
      </Stack>
    </aside>
  );
}

function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div>
      <h2 className={css.label}>{label}</h2>
      <Stack gap={2}>{children}</Stack>
    </div>
  );
}

function Signature({ approval, isNeeded }: { approval: ApprovalView; isNeeded: boolean }) {
  const hasLapsed = approval.state === "withdrawn" || approval.state === "voided";
  return (
    <>
      <p>
        {reveal(approval.by)}, <Time at={approval.signed_at} />
        {approval.state === "withdrawn" && <span className="muted"> (withdrawn)</span>}
        {approval.note && <span className="muted"> “{reveal(approval.note)}”</span>}
      </p>
      {isNeeded && !hasLapsed && (
        <Row>
          <WithdrawButton approval={approval.approval} />
        </Row>
      )}
    </>
  );
}

interface UsedProps<T> {
  label: string;
  used: T;
  most: T | null;
  show: (amount: T) => string;
}

function Used<T extends number | string>({ label, used, most, show }: UsedProps<T>) {
  const share = Number(most) > 0 ? Number(used) / Number(most) : 1;
  return (
    <div>
      {label}: {show(used)} <span className="muted">{most === null ? "(no limit)" : `of ${show(most)}`}</span>
      {most !== null && <Meter share={share} />}
    </div>
  );
}
