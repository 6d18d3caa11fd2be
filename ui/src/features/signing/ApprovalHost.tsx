import type { ComponentType } from "react";
import { onDemand } from "../../kit";
import { closeApproval, type Subject, type SubjectProps, useSubjects } from "../approval";

const DIALOGS: { [Kind in Subject["kind"]]: ComponentType<SubjectProps<Kind>> } = {
  plan: onDemand(async () => (await import("./subjects/Plan")).Plan),
  run: onDemand(async () => (await import("./subjects/Run")).Run),
  rollback: onDemand(async () => (await import("./subjects/Rollback")).Rollback),
  schedule: onDemand(async () => (await import("./subjects/Schedule")).Schedule),
  remote: onDemand(async () => (await import("./subjects/Remote")).Remote),
};

function Open<Kind extends Subject["kind"]>({ kind, ...props }: SubjectProps<Kind> & { kind: Kind }) {
  const Dialog: ComponentType<SubjectProps<Kind>> = DIALOGS[kind];
  return <Dialog {...props} />;
}

export function ApprovalHost() {
  return useSubjects().subjects.map((subject) => (
    <Open
      key={JSON.stringify(subject)}
      kind={subject.kind}
      subject={subject}
      onClose={() => closeApproval(subject.kind)}
    />
  ));
}
