import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Signing } from "../../bindings";
import { Button, count, Dialog, Flag, reveal, Row, Spacer, Stack } from "../../kit";
import { PolicyStatus } from "./PolicyStatus";
import css from "./signing.module.css";

export interface TermsInBrief {
  /** Scope, runs and expiry, in a few words each. */
  words: string[];
  /** The fields behind "Change". Each takes effect as it is filled in. */
  form?: ReactNode;
  /** Leads to where steps are unticked. */
  onChooseSteps?: () => void;
}

interface Props extends TermsInBrief {
  signing: Signing | undefined;
  policyLabel?: string;
  /** How many concerns have yet to be accepted. */
  unaccepted: number;
}

/** How far the signature goes, and who must give it. It stays in sight, above the buttons. */
export function TermsBar({ words, form, onChooseSteps, signing, policyLabel, unaccepted }: Props) {
  const [isChanging, setChanging] = useState(false);
  const close = () => setChanging(false);
  const isEnough = signing?.completes && !signing.obstacle;
  const chooseSteps = () => {
    close();
    onChooseSteps?.();
  };
  return (
    <section className={css.terms} aria-label="Terms">
      <Row wrap>
        <p>{reveal([...words, ...(isEnough ? ["your signature is enough"] : [])].join(" · "))}</p>
        {form && (
          <Button small onClick={() => setChanging(true)}>
            Change
          </Button>
        )}
        <Spacer />
        {unaccepted > 0 && (
          <Flag tone="serious" icon={TriangleAlert}>
            Accept {count(unaccepted, "concern")} to sign
          </Flag>
        )}
      </Row>
      <PolicyStatus signing={signing} label={policyLabel} />
      {isChanging && (
        <Dialog
          title="How far your signature goes"
          size="medium"
          onSubmit={close}
          onClose={close}
          footer={
            <>
              {onChooseSteps && (
                <Button saves onClick={chooseSteps}>
                  Choose the steps
                </Button>
              )}
              <Button type="submit" variant="primary">
                Done
              </Button>
            </>
          }
        >
          <Stack gap={4}>{form}</Stack>
        </Dialog>
      )}
    </section>
  );
}
