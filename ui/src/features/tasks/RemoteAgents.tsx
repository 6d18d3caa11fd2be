import { Globe, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { commands, type RemoteAgent } from "../../bindings";
import {
  ActionDialog,
  Badge,
  Button,
  Dialog,
  IconButton,
  List,
  ListRow,
  Loaded,
  reveal,
  Section,
} from "../../kit";
import { withKey } from "../identity";
import { AddAgentDialog, CardFacts } from "./AddAgentDialog";
import { GiveTaskDialog } from "./GiveTaskDialog";
import { useRemoteAgents, useTasks } from "./queries";
import { Serving } from "./Serving";
import { TaskList } from "./TaskList";

/** The part of Settings, Agents, that is about A2A. */
export function RemoteAgents() {
  const agents = useRemoteAgents();
  const tasks = useTasks(true).data ?? [];
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <Section
        title="Agents that you give tasks to"
        description="Add any agent that speaks A2A by its address. Its questions and plans come to your inbox."
        actions={
          <Button icon={Plus} onClick={() => setAdding(true)}>
            Add an agent
          </Button>
        }
      >
        <Loaded query={agents}>
          {(all) =>
            all.length > 0 && (
              <List label="Agents that you give tasks to">
                {all.map((agent) => (
                  <AgentRow key={agent.name} agent={agent} />
                ))}
              </List>
            )
          }
        </Loaded>
        {isAdding && <AddAgentDialog onClose={() => setAdding(false)} />}
      </Section>
      <Serving />
      {tasks.length > 0 && (
        <Section title="Recent tasks">
          <TaskList label="Recent tasks" tasks={tasks} />
        </Section>
      )}
    </>
  );
}

function AgentRow({ agent: { name, address, card } }: { agent: RemoteAgent }) {
  const [dialog, setDialog] = useState<"card" | "task" | "remove">();
  const close = () => setDialog(undefined);
  return (
    <>
      <ListRow
        icon={Globe}
        title={name}
        detail={reveal(`${card.name} · ${address}`)}
        onOpen={() => setDialog("card")}
      >
        {card.phases.length > 0 && <Badge>Plans first</Badge>}
        <Button small aria-label={`Give a task to ${name}`} onClick={() => setDialog("task")}>
          Give a task
        </Button>
        <IconButton small icon={Trash2} label={`Remove ${name}`} onClick={() => setDialog("remove")} />
      </ListRow>
      {dialog === "task" && <GiveTaskDialog to={name} onClose={close} />}
      {dialog === "card" && (
        <Dialog
          size="medium"
          title={name}
          description="Its card, as it was when you added it."
          onClose={close}
        >
          <CardFacts card={card} />
        </Dialog>
      )}
      {dialog === "remove" && (
        <ActionDialog
          danger
          title={`Remove ${name}?`}
          description="Its unfinished tasks cannot go on until you add it again. Their record stays."
          confirm="Remove"
          action={() => withKey("remove this agent", () => commands.removeRemoteAgent(name))}
          onClose={close}
        />
      )}
    </>
  );
}
