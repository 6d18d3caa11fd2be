import { Ban, CircleCheck, Clock } from "lucide-react";
import type { Signing } from "../../bindings";
import { reveal, Stack } from "../../kit";
import { Flag, Part } from "./Part";

const LOOKS = {
  met: { tone: "good", icon: CircleCheck },
  waiting: { tone: "caution", icon: Clock },
  denies: { tone: "danger", icon: Ban },
} as const;

/** Which rules apply, and who has yet to sign. */
export function PolicyStatus({
  signing,
  label = "Policy",
}: {
  signing: Signing | undefined;
  label?: string;
}) {
  if (!signing || (signing.policy.rules.length === 0 && !signing.obstacle)) return null;
  const { policy, obstacle } = signing;
  return (
    <Part label={label}>
      <Stack gap={1}>
        {policy.rules.map(({ sentence, state, detail }) => (
          <Flag key={sentence} {...LOOKS[state]}>
            {reveal(sentence)}.<br />
            <span className="muted">{reveal(detail)}</span>
          </Flag>
        ))}
        {policy.signed.length > 0 && <p>Signed: {reveal(policy.signed.join(", "))}</p>}
        {!policy.denial && policy.yet_to_sign.length > 0 && (
          <p>Yet to sign: {reveal(policy.yet_to_sign.join(", "))}</p>
        )}
        {!policy.denial && obstacle && (
          <p className="muted">
            {obstacle.code === "own_version" ? "You cannot approve it yourself." : reveal(obstacle.message)}
          </p>
        )}
      </Stack>
    </Part>
  );
}
