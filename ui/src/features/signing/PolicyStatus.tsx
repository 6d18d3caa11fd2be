import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Ban, CircleCheck, Clock } from "lucide-react";
import { type Choices, commands, type Signing } from "../../bindings";
import { reveal, Stack } from "../../kit";
import { Flag, Part } from "./Part";

const TOPICS = ["settings", "approvals"];
const LOOKS = {
  met: { tone: "good", icon: CircleCheck },
  waiting: { tone: "caution", icon: Clock },
  denies: { tone: "danger", icon: Ban },
} as const;

/** What the policy makes of these choices. It fails while they could not be signed anyway. */
export function useSigning(plan: string, version: number, choices: Choices) {
  const terms = { ...choices, note: "" };
  const queryFn = () => commands.signing(plan, version, terms);
  return useQuery({
    queryKey: [TOPICS, "signing", plan, version, terms],
    queryFn,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
}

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
