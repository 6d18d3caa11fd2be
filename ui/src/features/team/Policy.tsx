import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Pencil, Scale, Trash2, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { commands, type TeamView } from "../../bindings";
import {
  ActionDialog,
  Button,
  EmptyState,
  Field,
  IconButton,
  Input,
  List,
  ListRow,
  Loaded,
  reveal,
  Row,
  Section,
  Stack,
} from "../../kit";
import { withKey } from "../identity";
import { NotSetUp } from "./People";
import { useTeam } from "./queries";

const EXAMPLES = [
  "Each payment over £5,000 needs the CFO",
  "Payments over 1,000 need two people from Finance",
  "Nobody approves a version that they wrote",
  "Critical approvals last at most an hour",
  "High-risk plans need two people",
  "Never deploy",
  "Commands may run without a sandbox",
];

/** `old` is the rule that is changed or removed. */
type Editing = { old: string | null; removing?: boolean };

export function Policy() {
  return <Loaded query={useTeam()}>{(team) => (team ? <Rules team={team} /> : <NotSetUp />)}</Loaded>;
}

function Rules({ team: { rules, role } }: { team: TeamView }) {
  const [editing, setEditing] = useState<Editing | null>(null);
  const editable = role === "administrator";
  return (
    <Section
      title="Policy"
      description={`Every rule is checked when a run starts, and again before each effect.${editable ? "" : " An administrator changes them."}`}
      actions={
        editable && (
          <Button variant="primary" onClick={() => setEditing({ old: null })}>
            Add a rule
          </Button>
        )
      }
    >
      {rules.length === 0 ? (
        <EmptyState icon={Scale} title="No rules yet">
          One approver's signature allows anything. A rule can ask for more people, shorten approvals or
          forbid something.
        </EmptyState>
      ) : (
        <List label="Rules">
          {rules.map(({ sentence, warning }) => (
            <ListRow
              key={sentence}
              icon={warning ? TriangleAlert : Scale}
              title={reveal(sentence)}
              detail={warning}
            >
              {editable && (
                <IconButton
                  small
                  icon={Pencil}
                  label={`Change “${sentence}”`}
                  onClick={() => setEditing({ old: sentence })}
                />
              )}
              {editable && (
                <IconButton
                  small
                  icon={Trash2}
                  label={`Remove “${sentence}”`}
                  onClick={() => setEditing({ old: sentence, removing: true })}
                />
              )}
            </ListRow>
          ))}
        </List>
      )}
      {editing && <RuleDialog {...editing} onClose={() => setEditing(null)} />}
    </Section>
  );
}

function RuleDialog({ old, removing, onClose }: Editing & { onClose: () => void }) {
  const [typed, setTyped] = useState(old ?? "");
  const read = useQuery({
    queryKey: ["rule", typed],
    queryFn: () => commands.readRule(typed),
    placeholderData: keepPreviousData,
  });
  const [isRule, reading] = read.data ?? [false, ""];
  const action = () =>
    withKey("change the policy", () => commands.changePolicy(old, removing ? null : typed));
  const dialog = { action, onClose };
  if (removing)
    return (
      <ActionDialog
        {...dialog}
        danger
        title="Remove this rule?"
        description={reveal(old ?? "")}
        confirm="Remove the rule"
      />
    );
  return (
    <ActionDialog
      {...dialog}
      size="medium"
      title={old ? "Change the rule" : "Add a rule"}
      description="It holds at once, also for approvals that are signed already."
      confirm="Sign the rule"
      disabled={!isRule}
    >
      <Field
        label="Rule"
        hint={
          isRule
            ? reveal(`Understood as: ${reading}.`)
            : typed.trim()
              ? reveal(reading)
              : "Write a sentence, or start from one below."
        }
      >
        <Input autoFocus value={typed} onValue={setTyped} />
      </Field>
      <Stack gap={1}>
        {EXAMPLES.map((example) => (
          <Row key={example}>
            <Button small variant="ghost" icon={Scale} onClick={() => setTyped(example)}>
              {example}
            </Button>
          </Row>
        ))}
      </Stack>
    </ActionDialog>
  );
}
