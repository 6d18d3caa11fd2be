import { useState } from "react";
import { type Card, commands, type Invitation, type Role } from "../../bindings";
import { Checkbox, ConfirmDialog, Facts, Field, Input, reveal, Select, toast, useAction } from "../../kit";
import { withKey } from "../identity";
import { useTeam } from "./queries";
import css from "./team.module.css";

export const ROLES: Record<Role, { label: string; hint: string }> = {
  reviewer: { label: "Reviewer", hint: "Comments, asks for changes and rejects." },
  approver: { label: "Approver", hint: "Also approves." },
  administrator: { label: "Administrator", hint: "Also approves, and changes people and policy." },
};

export interface Membership {
  role: Role;
  /** As typed, with commas. */
  groups: string;
}

export function RoleFields({
  value,
  onChange,
}: {
  value: Membership;
  onChange: (value: Membership) => void;
}) {
  const options = (Object.keys(ROLES) as Role[]).map((role) => ({ value: role, label: ROLES[role].label }));
  return (
    <>
      <Field label="Role" hint={ROLES[value.role].hint}>
        <Select options={options} value={value.role} onChange={(role) => onChange({ ...value, role })} />
      </Field>
      <Field label="Groups" hint="Rules can name them. Put commas between several.">
        <Input
          placeholder="Finance"
          value={value.groups}
          onValue={(groups) => onChange({ ...value, groups })}
        />
      </Field>
    </>
  );
}

function Comparing({
  code,
  name,
  same,
  onChange,
}: {
  code: string;
  name: string;
  same: boolean;
  onChange: (same: boolean) => void;
}) {
  return (
    <>
      <p className={css.code}>{code}</p>
      <Checkbox
        label={<>{reveal(name)} read out the same code</>}
        hint="In person or by phone, and not by the way that the file came."
        checked={same}
        onChange={onChange}
      />
    </>
  );
}

export function AdmitDialog({ card, onClose }: { card: Card; onClose: () => void }) {
  const members = useTeam().data?.members.filter((member) => !member.removed) ?? [];
  const [same, setSame] = useState(false);
  const [person, setPerson] = useState("");
  const [membership, setMembership] = useState<Membership>({ role: "approver", groups: "" });
  const admit = useAction(
    async () => {
      const admission = {
        code: card.code,
        role: membership.role,
        groups: membership.groups.split(","),
        person: person || null,
      };
      const name = await withKey("change the team", () => commands.admit(card.file, admission));
      const isShared = (await commands.team())?.shared_folder;
      toast(
        `${name}'s key is added. ${isShared ? "The shared folder tells them." : "Now send them the team's file, from Settings → People."}`,
      );
    },
    { inline: true, onSuccess: onClose },
  );
  const owners = members.map(({ id, name }) => ({ value: id, label: `${name}, at another computer` }));
  return (
    <ConfirmDialog
      title={
        card.owner ? <>Replace {reveal(card.owner)}'s key?</> : <>Add {reveal(card.name)} to the team?</>
      }
      description={
        card.owner && "What the old key signed still counts. If it may have been stolen, revoke it too."
      }
      confirm={card.owner ? "Replace the key" : "Add to the team"}
      disabled={!same}
      busy={admit.isPending}
      error={admit.error}
      onConfirm={() => same && admit.mutate()}
      onClose={onClose}
    >
      <Comparing code={card.code} name={card.owner ?? card.name} same={same} onChange={setSame} />
      {!card.owner && (
        <Field label="This is">
          <Select
            options={[{ value: "", label: "A new person" }, ...owners]}
            value={person}
            onChange={setPerson}
          />
        </Field>
      )}
      {!card.owner && !person && <RoleFields value={membership} onChange={setMembership} />}
    </ConfirmDialog>
  );
}

export function JoinDialog({ invitation, onClose }: { invitation: Invitation; onClose: () => void }) {
  const { file, code, from, people, rules } = invitation;
  const [same, setSame] = useState(false);
  const join = useAction(
    () =>
      withKey("join the team", () => commands.joinTeam(file, code)).then(() => toast("You are in the team.")),
    { inline: true, onSuccess: onClose },
  );
  return (
    <ConfirmDialog
      title={<>Join {reveal(from)}'s team?</>}
      description="Its people and its policy will hold for the plans on this computer too, for good."
      confirm="Join the team"
      disabled={!same}
      busy={join.isPending}
      error={join.error}
      onConfirm={() => same && join.mutate()}
      onClose={onClose}
    >
      <Facts
        facts={[
          ["People", reveal(people.join(", "))],
          [
            "Policy",
            rules.length > 0 ? rules.map((rule) => <p key={rule}>{reveal(rule)}</p>) : "No rules yet",
          ],
        ]}
      />
      <Comparing code={code} name={from} same={same} onChange={setSame} />
    </ConfirmDialog>
  );
}
