import { onDemand } from "../../kit";
import { useSubject } from "./subject";

const ApprovalDialog = onDemand(async () => (await import("./ApprovalDialog")).ApprovalDialog);

export function ApprovalHost() {
  const { subject } = useSubject();
  return subject && <ApprovalDialog key={`${subject.plan} ${subject.version}`} {...subject} />;
}
