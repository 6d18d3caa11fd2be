import { BadgeCheck, Clock, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate } from "../../shell/router";
import {
  commands,
  type InForce,
  type PolicyVerdict,
  type ReceivedRequest,
  type SentRequest,
} from "../../bindings";
import {
  ActionDialog,
  Badge,
  Button,
  count,
  EmptyState,
  ErrorNotice,
  List,
  ListRow,
  Loaded,
  LongList,
  Page,
  reveal,
  Section,
  Stack,
  Time,
  useAction,
} from "../../kit";
import { WithdrawButton } from "../approval/WithdrawButton";
import { CheckEvidenceButton } from "./CheckEvidence";
import { EvidenceButton } from "./EvidenceButton";
import { pickTeamFile } from "./files";
import { useInForce, useReceived, useSent } from "./queries";
import { answer } from "./answer";

const AT_FIRST = 30;

/** Its children are the inbox's items from the team, of which there are `waiting`. */
export function ApprovalsPage({ waiting, children }: { waiting: number; children: ReactNode }) {
  const [most, setMost] = useState(AT_FIRST);
  const [inForce, sent, received] = [useInForce(most), useSent(), useReceived()];
  const pick = useAction(pickTeamFile);
  const open = sent.data?.filter((it) => it.state === "open") ?? [];
  const given = received.data?.filter((it) => it.approved_until) ?? [];
  const isWhole = ({ approval: { policy } }: InForce) =>
    policy.missing + policy.missing_for_large === 0 && !policy.denial;
  const held = (it: InForce) => <Held key={it.approval.approval} {...it} whole={isWhole(it)} />;
  const group = (title: string, items: InForce[]) =>
    items.length > 0 && (
      <Section title={title}>
        <List label={title}>{items.map(held)}</List>
      </Section>
    );
  return (
    <Page
      title="Approvals"
      actions={
        <>
          <CheckEvidenceButton />
          <EvidenceButton />
          <Button onClick={() => pick.mutate()}>Open a file…</Button>
        </>
      }
    >
      <Loaded query={inForce}>
        {(all) => (
          <Stack gap={6}>
            <ErrorNotice error={sent.error ?? received.error} />
            {children}
            {group("In force", all.filter(isWhole))}
            {group(
              "Partly signed",
              all.filter((it) => !isWhole(it)),
            )}
            {all.length === most && (
              <Button variant="ghost" onClick={() => setMost(most * 4)}>
                Show those that expire later
              </Button>
            )}
            <Group title="Sent to others" items={open}>
              {(it) => <Sent key={it.request} {...it} />}
            </Group>
            <Group title="Signed by you for others" items={given}>
              {(it) => <Given key={it.request} {...it} />}
            </Group>
            {all.length + open.length + given.length + waiting === 0 && (
              <EmptyState icon={BadgeCheck} title="No approval is in force">
                Approve a plan and it is listed here, with the time and the runs that it has left. If someone
                sent you a request or a decision, open its file.
              </EmptyState>
            )}
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}

function Group<T>({
  title,
  items,
  children,
}: {
  title: string;
  items: T[];
  children: (item: T) => ReactNode;
}) {
  return (
    items.length > 0 && (
      <Section title={title}>
        <LongList label={title} items={items}>
          {children}
        </LongList>
      </Section>
    )
  );
}

const goTo = ({ plan, run }: { plan: string; run: string | null }) =>
  navigate(run ? { page: "run", run } : { page: "plan", plan });

function yetToSign({ denial, yet_to_sign }: PolicyVerdict) {
  return (
    denial ??
    (yet_to_sign.length > 0 ? `Yet to sign: ${yet_to_sign.join(", ")}` : "Nobody in the team can complete it")
  );
}

function Held({ title, approval, whole }: InForce & { whole: boolean }) {
  const left = approval.runs_left > 0 ? `${count(approval.runs_left, "run")} left` : "For a run under way";
  return (
    <ListRow
      icon={whole ? BadgeCheck : Clock}
      title={reveal(title)}
      detail={
        <>
          Version {approval.version} · signed by {reveal(approval.by)} · expires{" "}
          <Time at={approval.expires_at} />
          {!whole && reveal(` · ${yetToSign(approval.policy)}`)}
        </>
      }
      onOpen={() => goTo(approval)}
    >
      <Badge>{left}</Badge>
      <WithdrawButton approval={approval.approval} />
    </ListRow>
  );
}

function Sent(sent: SentRequest) {
  const cancel = useAction(() => commands.cancelRequest(sent.request));
  return (
    <ListRow
      icon={Send}
      title={reveal(sent.title)}
      detail={
        <>
          Version {sent.version} · {reveal(yetToSign(sent.policy))} · lapses <Time at={sent.lapses_at} />
        </>
      }
      onOpen={() => goTo(sent)}
    >
      <Button small busy={cancel.isPending} onClick={() => cancel.mutate()}>
        Cancel the request
      </Button>
    </ListRow>
  );
}

function Given({ request, title, version, from, covers, over, sent_at, approved_until }: ReceivedRequest) {
  const [asking, setAsking] = useState(false);
  const again = useAction(() => answer(request, "approve"));
  return (
    <ListRow
      icon={BadgeCheck}
      title={reveal(title)}
      detail={
        <>
          {reveal(`${covers} · version ${version} · asked by ${from}`)} <Time at={sent_at} /> ·{" "}
          {over ? reveal(over) : <>expires {approved_until && <Time at={approved_until} />}</>}
        </>
      }
    >
      {over ? (
        <Badge>Over</Badge>
      ) : (
        <>
          <Button small variant="ghost" onClick={() => again.mutate()}>
            Send again
          </Button>
          <Button small onClick={() => setAsking(true)}>
            Withdraw
          </Button>
        </>
      )}
      {asking && (
        <ActionDialog
          title="Withdraw your approval?"
          description={reveal(
            `${title}: ${covers}. It stops the next effect once your answer has reached ${from}'s computer. If it is urgent, call them too.`,
          )}
          confirm="Withdraw it"
          danger
          action={() => answer(request, "withdraw")}
          onClose={() => setAsking(false)}
        />
      )}
    </ListRow>
  );
}
