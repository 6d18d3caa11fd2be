import { onDemand } from "../../kit";
import { closeApproval, useSubjects } from "../approval/subject";

const ApprovalDialog = onDemand(async () => (await import("./ApprovalDialog")).ApprovalDialog);
const ReviewDialog = onDemand(async () => (await import("./ReviewDialog")).ReviewDialog);
const ScheduleSigning = onDemand(async () => (await import("./ScheduleSigning")).ScheduleSigning);

export function ApprovalHost() {
  return useSubjects().subjects.map((subject) => {
    switch (subject.kind) {
      case "plan":
        return <ApprovalDialog key={`${subject.plan} ${subject.version}`} {...subject} />;
      case "schedule":
        return <ScheduleSigning key={subject.schedule} schedule={subject.schedule} />;
      case "remote":
        return (
          <ReviewDialog
            key={subject.request}
            request={subject.request}
            onClose={() => closeApproval("remote")}
          />
        );
    }
  });
}
