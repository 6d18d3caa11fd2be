/** Who holds a run's steps, and handing one to someone else. */
import { Clock, UserRound } from "lucide-react";
import { commands, type RunView, type WaitView } from "../../bindings";
import { Badge, Button, List, ListRow, reveal, Section, useAction } from "../../kit";
import { withKey } from "../identity";
import { announce, askWhereToSave, HandOverButton, useTeam } from "../team";

interface Props {
  run: string;
  wait: WaitView;
}

export function HandOver({ run, wait: { step, holders, can_hand_over } }: Props) {
  return (
    can_hand_over && (
      <HandOverButton
        has={({ name }) => holders.join() === name}
        handOver={(to) => withKey("hand the step over", () => commands.handOver(run, step, to))}
      />
    )
  );
}

export function WithOthers({ view: { run, waiting, steps } }: { view: RunView }) {
  const waits = waiting.filter((wait) => wait.is_elsewhere);
  const isShared = Boolean(useTeam().data?.shared_folder);
  if (waits.length === 0) return null;
  return (
    <Section
      title="With others"
      description={!isShared && "Without a shared folder, send each step's file to its owner."}
    >
      <List label="Steps that are with others">
        {waits.map((wait) => {
          const step = steps.find(({ id }) => id === wait.step);
          return (
            <ListRow
              key={wait.step}
              icon={UserRound}
              title={reveal(`Step ${step?.number}: ${step?.title}`)}
              detail={reveal(
                [`With ${wait.holders.join(" or ")}`, ...(wait.due ? [`due ${wait.due}`] : [])].join(" · "),
              )}
            >
              {wait.is_late && (
                <Badge tone="serious" icon={Clock}>
                  Late
                </Badge>
              )}
              {!isShared && <SaveStep run={run} wait={wait} />}
              <HandOver run={run} wait={wait} />
            </ListRow>
          );
        })}
      </List>
    </Section>
  );
}

function SaveStep({ run, wait: { step } }: Props) {
  const save = useAction(async () => {
    const file = await commands.saveStep(run, step, await askWhereToSave(`step-${step}`));
    announce(file, false, "Saved. Send it to the step's owner, and open the answer that comes back.");
  });
  return <Button onClick={() => save.mutate()}>Save its file…</Button>;
}
