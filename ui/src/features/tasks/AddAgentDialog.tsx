import { useState } from "react";
import { type AgentCard, commands, type RemoteAgent } from "../../bindings";
import { Card, ConfirmDialog, Facts, Field, Input, reveal, Stack, toast, useAction } from "../../kit";
import { IN_KEYCHAIN, SecretField } from "../connections";
import { withKey } from "../identity";
import { PHASES } from "./looks";
import { useRemoteAgents } from "./queries";
import css from "./tasks.module.css";

/** First the address, then the card that is there, and only then the signature. */
export function AddAgentDialog({ onClose }: { onClose: () => void }) {
  const [address, setAddress] = useState("");
  const [agent, setAgent] = useState<RemoteAgent>();
  const [token, setToken] = useState("");
  const replaces = useRemoteAgents().data?.some(({ name }) => name === agent?.name);
  const look = useAction(() => commands.agentCard(address), {
    inline: true,
    onSuccess: ([address, card]) => {
      const name =
        card.name
          .toLowerCase()
          .match(/[a-z0-9]+/g)
          ?.join("-")
          .slice(0, 40) ?? "agent";
      setAgent({ name, address, card, secret: card.needs_token ? IN_KEYCHAIN : null });
    },
  });
  const save = useAction(
    async (agent: RemoteAgent) => {
      const secret = agent.secret?.from === "keychain" && !token && !replaces ? null : agent.secret;
      await withKey("add this agent", () => commands.saveRemoteAgent({ ...agent, secret }, token || null));
      toast(`${agent.name} can be given tasks.`);
    },
    { inline: true, onSuccess: onClose },
  );
  const step = agent ? save : look;
  return (
    <ConfirmDialog
      size="medium"
      title="Add an agent"
      confirm={!agent ? "Read its card" : replaces ? "Replace the agent" : "Add the agent"}
      busy={step.isPending}
      disabled={!address.trim()}
      error={step.error}
      onConfirm={() => (agent ? save.mutate(agent) : look.mutate())}
      onClose={onClose}
    >
      <Field label="Address" hint={!agent && "Whoever runs the agent can tell you."}>
        <Input
          autoFocus
          spellCheck={false}
          placeholder="https://agent.example.com"
          value={address}
          onValue={(text) => {
            setAddress(text);
            setAgent(undefined);
          }}
        />
      </Field>
      {agent && (
        <>
          <Card>
            <CardFacts card={agent.card} />
          </Card>
          <Field label="Name">
            <Input
              spellCheck={false}
              value={agent.name}
              onValue={(name) => setAgent({ ...agent, name: name.trim() })}
            />
          </Field>
          <div className={css.pair}>
            <SecretField
              label="Token"
              source={agent.secret}
              typed={token}
              isSaved={Boolean(replaces)}
              onChange={(secret, typed) => {
                setAgent({ ...agent, secret });
                setToken(typed.trim());
              }}
            />
          </div>
        </>
      )}
    </ConfirmDialog>
  );
}

export function CardFacts({ card }: { card: AgentCard }) {
  const phases = card.phases.map((phase) => PHASES[phase]).join(", ");
  const skills = card.skills.map(({ name, description }, index) => (
    <p key={index}>
      {reveal(name)} <span className="muted">{reveal(description)}</span>
    </p>
  ));
  return (
    <Stack>
      <div>
        <h3>
          {reveal(card.name)} <span className="muted small">{reveal(card.version)}</span>
        </h3>
        <p className="muted">{reveal(card.description)}</p>
      </div>
      <Facts
        facts={[
          ["Before it acts", phases || "It may ask in words, and shows no plan to sign."],
          ["It can", skills.length > 0 ? skills : "It does not say."],
          ["Tasks go to", reveal(card.endpoint)],
        ]}
      />
    </Stack>
  );
}
