import { Ban, CircleCheck, Clock, TriangleAlert } from "lucide-react";
import type { Signing } from "../../bindings";
import { Flag, reveal } from "../../kit";
import css from "./signing.module.css";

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
    <section className={css.policy} aria-label={label}>
      {policy.rules.map(({ sentence, state, detail }) => (
        <Flag key={sentence} {...LOOKS[state]}>
          {reveal(sentence)}. <span className="muted">{reveal(detail)}</span>
        </Flag>
      ))}
      {policy.signed.length > 0 && <p>Signed: {reveal(policy.signed.join(", "))}.</p>}
      {!policy.denial && policy.yet_to_sign.length > 0 && (
        <p>Yet to sign: {reveal(policy.yet_to_sign.join(", "))}.</p>
      )}
      {signing.deputy_for && !obstacle && <p>You sign as the deputy of {reveal(signing.deputy_for)}.</p>}
      {signing.notes.map((note) => (
        <Flag key={note} tone="caution" icon={TriangleAlert}>
          {reveal(note)}
        </Flag>
      ))}
      {signing.signed_otherwise && (
        <Flag tone="serious" icon={TriangleAlert}>
          {reveal(signing.signed_otherwise)} signed other terms or other data, so that signature will not
          count for this.
        </Flag>
      )}
      {!policy.denial && obstacle && (
        <p>
          {obstacle.code === "own_version" ? "You cannot approve it yourself." : reveal(obstacle.message)}
        </p>
      )}
    </section>
  );
}
