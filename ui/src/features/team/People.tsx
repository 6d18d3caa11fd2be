import { Ellipsis, KeyRound, UserRound } from "lucide-react";
import { useState } from "react";
import { commands, type MemberView, type TeamView } from "../../bindings";
import {
  ActionDialog,
  Badge,
  Button,
  Disclosure,
  EmptyState,
  Facts,
  IconButton,
  List,
  ListRow,
  Loaded,
  Menu,
  MenuItem,
  Notice,
  reveal,
  Row,
  Section,
  Stack,
  Time,
  useAction,
} from "../../kit";
import { ensureSetUp, withKey } from "../identity";
import { Deputy } from "./Deputy";
import { announce, destination, pickTeamFile } from "./files";
import { ROLES, RoleFields } from "./Joining";
import { NewKeyDialog } from "./NewKeyDialog";
import { useTeam } from "./queries";
import { SharedFolder } from "./SharedFolder";
import css from "./team.module.css";

export function People() {
  return <Loaded query={useTeam()}>{(team) => (team ? <Team team={team} /> : <NotSetUp />)}</Loaded>;
}

export function NotSetUp() {
  const setUp = useAction(ensureSetUp);
  return (
    <EmptyState
      icon={KeyRound}
      title="First make your own key"
      actions={
        <Button variant="primary" onClick={() => setUp.mutate()}>
          Make my key
        </Button>
      }
    >
      Then you can add other people, join a team, and set rules for who approves what.
    </EmptyState>
  );
}

function Team({ team }: { team: TeamView }) {
  const [makingKey, setMakingKey] = useState(false);
  const pick = useAction(pickTeamFile);
  const write = useAction(async (what: "card" | "team") => {
    const file = await destination(what);
    const path = await withKey("sign the file", () =>
      what === "card" ? commands.writeCard(file) : commands.exportTeam(file),
    );
    announce(path, file === null, "Saved. Send it by any means, and read the code out to them.");
  });
  const present = team.members.filter((member) => !member.removed);
  const isAlone = present.length === 1;
  const isAdministrator = team.role === "administrator";
  return (
    <Stack gap={6}>
      <Section
        title="People"
        description={
          isAlone
            ? "To add someone, open the card that they send you from this page."
            : "Only an administrator changes this list, and each change is signed."
        }
        actions={
          <>
            {team.has_other_computers && team.role && (
              <Button onClick={() => write.mutate("team")}>Send the team's file</Button>
            )}
            <Button onClick={() => pick.mutate()}>Open a file…</Button>
          </>
        }
      >
        <Stack>
          <List label="People">
            {present.map((member) => (
              <Member key={member.id} member={member} editable={isAdministrator} />
            ))}
          </List>
          <Facts
            facts={[
              [
                "Team code",
                <span key="code" className={css.fingerprint}>
                  {team.code}
                </span>,
              ],
              [
                "For auditors",
                <span key="print" className={css.fingerprint}>
                  {team.fingerprint}
                </span>,
              ],
            ]}
          />
          {team.log.length > 0 && (
            <Disclosure label="Changes to people and policy">
              <Facts
                facts={team.log.map(({ at, sentence }) => [<Time key="at" at={at} />, reveal(sentence)])}
              />
            </Disclosure>
          )}
        </Stack>
      </Section>
      <Section
        title="Your key"
        description={
          isAlone
            ? "To join a team, send your card to its administrator and read this code out to them."
            : "An administrator compares this code with you before a new key of yours counts."
        }
      >
        <Stack>
          {team.key_waits && (
            <Notice tone="caution">
              Your new key works once an administrator has added it, and the team's file has reached you.
            </Notice>
          )}
          {team.is_removed && (
            <Notice tone="serious" title="You were removed from the team.">
              You can still read what is on this computer, and sign nothing more. Ask an administrator if that
              is a mistake.
            </Notice>
          )}
          {!team.role && !team.key_waits && !team.is_removed && (
            <Notice tone="serious">Your key was revoked. Make a new one to sign again.</Notice>
          )}
          <Row wrap>
            <p className={`${css.code} ${css.grow}`}>{team.own_code}</p>
            {!team.has_other_computers && <Button onClick={() => write.mutate("card")}>Send my card</Button>}
            {!team.is_removed && <Button onClick={() => setMakingKey(true)}>Make a new key…</Button>}
          </Row>
        </Stack>
      </Section>
      <Deputy team={team} />
      <SharedFolder folder={team.shared_folder} />
      {makingKey && <NewKeyDialog team={team} onClose={() => setMakingKey(false)} />}
    </Stack>
  );
}

type Asking = { what: "assign" | "remove" } | { what: "revoke"; code: string };

function Member({ member, editable }: { member: MemberView; editable: boolean }) {
  const [asking, setAsking] = useState<Asking | null>(null);
  const active = member.keys.filter((key) => key.state === "active").map((key) => key.code);
  const deputy = member.deputy ? [`Deputy: ${member.deputy.name}`] : [];
  return (
    <ListRow
      icon={UserRound}
      title={reveal(member.is_me ? `${member.name} (you)` : member.name)}
      detail={reveal([...member.groups, ...deputy, active.join(", ") || "No key that can sign"].join(" · "))}
    >
      <Badge>{ROLES[member.role].label}</Badge>
      {editable && (
        <Menu trigger={<IconButton small icon={Ellipsis} label={`Change ${member.name}`} />}>
          <MenuItem onSelect={() => setAsking({ what: "assign" })}>Change role or groups</MenuItem>
          {member.keys
            .filter((key) => key.state !== "revoked")
            .map(({ code, state }) => (
              <MenuItem key={code} danger onSelect={() => setAsking({ what: "revoke", code })}>
                Revoke the {state === "replaced" && "old "}key {code}
              </MenuItem>
            ))}
          <MenuItem danger onSelect={() => setAsking({ what: "remove" })}>
            Remove from the team
          </MenuItem>
        </Menu>
      )}
      {asking && <ChangeDialog member={member} asking={asking} onClose={() => setAsking(null)} />}
    </ListRow>
  );
}

function ChangeDialog({
  member,
  asking,
  onClose,
}: {
  member: MemberView;
  asking: Asking;
  onClose: () => void;
}) {
  const [membership, setMembership] = useState({ role: member.role, groups: member.groups.join(", ") });
  const sign = () => {
    if (asking.what === "revoke") return commands.revokeKey(asking.code);
    if (asking.what === "remove") return commands.removePerson(member.id);
    return commands.assignPerson(member.id, membership.role, membership.groups.split(","));
  };
  const [title, confirm] = {
    assign: [`Change ${member.name}`, "Sign the change"] as const,
    remove: [`Remove ${member.name}?`, "Remove"] as const,
    revoke: [`Revoke this key of ${member.name}'s?`, "Revoke the key"] as const,
  }[asking.what];
  const isFinal = asking.what !== "assign";
  return (
    <ActionDialog
      title={reveal(title)}
      description={
        isFinal &&
        "Approvals that need the signature allow nothing more. What has been done stays valid on record. This cannot be taken back."
      }
      confirm={confirm}
      danger={isFinal}
      action={() => withKey("change the team", sign)}
      onClose={onClose}
    >
      {isFinal ? undefined : <RoleFields value={membership} onChange={setMembership} />}
    </ActionDialog>
  );
}
