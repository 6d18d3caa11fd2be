import { UserRound, Users } from "lucide-react";
import { Field } from "../../../kit";
import { useTeam } from "../../team";
import { ChoiceButton, NamePicker } from "../fields/Choice";
import { useSession } from "../session";
import { useStep } from "./useStep";

/** A member or a group of the team, whose inbox the step then goes to, or any other name. */
export function Owner({ id }: { id: string }) {
  const session = useSession();
  const { owner = null } = useStep(id, (step) => ({ owner: step.owner }));
  const members = useTeam().data?.members.filter((it) => !it.removed) ?? [];
  const inGroup = (group: string) => members.filter((it) => it.groups.includes(group)).map((it) => it.name);
  const options = [
    ...members.map(({ name, groups }) => ({ name, detail: groups.join(", "), icon: UserRound })),
    ...[...new Set(members.flatMap((it) => it.groups))].map((name) => ({
      name,
      detail: `Any one of ${inGroup(name).join(", ")}`,
      icon: Users,
    })),
  ];
  const give = (to: string | null) => session.editStep(id, { owner: to });
  return (
    <Field label="Who">
      <NamePicker
        label="Who"
        noun="owner"
        options={options}
        more={owner ? [{ key: "anyone", group: "Otherwise", label: "Anyone", onPick: () => give(null) }] : []}
        trigger={<ChoiceButton label="Who" chosen={owner ?? ""} placeholder="Anyone" />}
        onPick={give}
      />
    </Field>
  );
}
