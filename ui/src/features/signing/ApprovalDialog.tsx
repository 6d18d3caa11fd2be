import type { ReactNode } from "react";
import type { Signing } from "../../bindings";
import {
  Button,
  type ButtonProps,
  Dialog,
  ErrorNotice,
  Input,
  Loading,
  Row,
  Stack,
  useAction,
} from "../../kit";
import { withKey } from "../identity";
import { SendButton, type Sendable } from "./SendButton";
import css from "./signing.module.css";
import { TermsBar, type TermsInBrief } from "./TermsBar";

/** A button of the footer. `sign` is called once the key is unlocked; `open` needs no key. */
type Answer = { label: string; disabled?: boolean } & (
  { sign: () => Promise<unknown> } | { open: () => void }
);

/** What is being signed. Each file in `subjects/` makes one. */
interface ToSign {
  title: ReactNode;
  /** Which version it is, and who asks. */
  origin?: ReactNode;
  /** One line of ours on what the signature does. */
  description?: string;
  /** What must be read first. */
  notices?: ReactNode;
  /** What will happen. */
  outcome: ReactNode;
  /** How far the signature goes. With them, the dialog takes the window's height. */
  terms?: TermsInBrief;
  /** How many concerns have yet to be accepted. */
  unaccepted?: number;

  /** Who must sign, and whether this person can. */
  signing?: Signing;
  policyLabel?: string;
  /** Whether what is shown can be signed or sent as it is. */
  isReady: boolean;
  /** Why it cannot. */
  obstacle?: unknown;
  /** Says that what is shown is out of date, in place of any error. */
  outdated?: ReactNode;
  /** Offered after a refusal, for a subject that follows no change by itself. */
  readAgain?: () => void;
  /** What the person has chosen. A refusal is shown until this changes. */
  chosen?: unknown;

  note?: { value: string; onValue: (note: string) => void };
  /** The ways to say no. Without any, there is "Not now". */
  objections?: Answer[];
  sendable?: Sendable;
  /** The ways to say yes, with the main one last. */
  approvals: Answer[];
  /** Ends the sentence "Type your passphrase to …". */
  purpose: string;
}

interface Props {
  /** Absent until all of it is read, so that no button moves from under the pointer. */
  toSign?: ToSign;
  /** Why it cannot be read. */
  error?: unknown;
  onClose: () => void;
  /** A dialog that an answer has opened. */
  children?: ReactNode;
}

/** The one dialog in which anything is approved. Only its buttons sign: Enter in a field does not. */
export function ApprovalDialog({ toSign, error, onClose, children }: Props) {
  const decide = useAction(
    ({ purpose, sign }: { label: string; chosen: unknown; purpose: string; sign: () => Promise<unknown> }) =>
      withKey(purpose, sign),
    { inline: true },
  );
  if (!toSign) {
    return (
      <Dialog title="Approve" size="full" onClose={onClose}>
        {error ? <ErrorNotice error={error} /> : <Loading />}
      </Dialog>
    );
  }

  const { signing, isReady, chosen, purpose, readAgain, note, objections, sendable, approvals, terms } =
    toSign;
  const button = (answer: Answer, props: ButtonProps) => {
    const { label } = answer;
    const busy = decide.isPending && decide.variables.label === label;
    return (
      <Button
        key={label}
        {...props}
        busy={busy}
        disabled={props.disabled || answer.disabled || (decide.isPending && !busy)}
        onClick={"open" in answer ? answer.open : () => decide.mutate({ ...answer, chosen, purpose })}
      >
        {label}
      </Button>
    );
  };
  const buttons = (
    <Row wrap className={css.buttons}>
      {note && <Input className={css.note} aria-label="Note" placeholder="Add a note" {...note} />}
      {objections?.map((answer) => button(answer, { variant: "ghost" })) ?? (
        <Button variant="ghost" onClick={onClose}>
          Not now
        </Button>
      )}
      {sendable && <SendButton {...sendable} signing={signing} disabled={!isReady} onSent={onClose} />}
      {approvals.map((answer) =>
        button(answer, {
          variant: answer === approvals.at(-1) && !signing?.obstacle ? "primary" : "secondary",
          saves: true,
          disabled: !isReady || Boolean(signing?.obstacle),
        }),
      )}
    </Row>
  );
  const footer = (
    <Stack gap={2} className={css.footer}>
      {terms && (
        <TermsBar
          {...terms}
          signing={signing}
          policyLabel={toSign.policyLabel}
          unaccepted={toSign.unaccepted ?? 0}
        />
      )}
      {buttons}
    </Stack>
  );

  const refusal = decide.variables?.chosen === chosen ? decide.error : null;
  const showAgain = () => {
    decide.reset();
    readAgain?.();
  };
  return (
    <Dialog
      title={
        <>
          {toSign.title} {toSign.origin && <span className={css.origin}>{toSign.origin}</span>}
        </>
      }
      description={toSign.description}
      size={terms ? "full" : "medium"}
      flush
      footer={footer}
      onClose={onClose}
    >
      <Stack gap={2} className={css.body}>
        {toSign.notices}
        {toSign.outdated || (
          <ErrorNotice
            error={refusal ?? toSign.obstacle}
            actions={Boolean(refusal && readAgain) && <ShowAgain onClick={showAgain} />}
          />
        )}
        {toSign.outcome}
      </Stack>
      {children}
    </Dialog>
  );
}

export function ShowAgain({ onClick }: { onClick: () => void }) {
  return (
    <Button small onClick={onClick}>
      Show it as it is now
    </Button>
  );
}
