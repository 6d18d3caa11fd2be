import { useState } from "react";
import { commands, type Deputizing, type MemberView, type TeamView } from "../../bindings";
import { ActionDialog, Button, Field, Input, reveal, Row, Section, Select, useAction } from "../../kit";
import { withKey } from "../identity";
import css from "./team.module.css";

const canApprove = (member: MemberView) => !member.removed && member.role !== "reviewer";

export function Deputy({ team: { members } }: { team: TeamView }) {
  const [isNaming, setNaming] = useState(false);
  const end = useAction(() => withKey("end your deputy's time", () => commands.setDeputy(null)));
  const [me, others] = [
    members.find((it) => it.is_me && canApprove(it)),
    members.filter((it) => !it.is_me && canApprove(it)),
  ];
  if (!me || others.length === 0) return null;
  return (
    <Section
      title="Your deputy"
      description="While you are away, someone can sign where a rule asks for you."
    >
      <Row>
        <p className={`${css.grow} ${me.deputy ? "" : "muted"}`}>
          {me.deputy ? reveal(`${me.deputy.name}, ${me.deputy.terms}`) : "None."}
        </p>
        {me.deputy && (
          <Button variant="ghost" onClick={() => end.mutate()}>
            End it now
          </Button>
        )}
        <Button onClick={() => setNaming(true)}>Name a deputy…</Button>
      </Row>
      {isNaming && <DeputyDialog others={others} onClose={() => setNaming(false)} />}
    </Section>
  );
}

function DeputyDialog({ others, onClose }: { others: MemberView[]; onClose: () => void }) {
  const [asked, setAsked] = useState<Deputizing>(() => {
    const day = (later: number) => new Date(Date.now() + later * 86_400_000).toLocaleDateString("sv");
    return { person: "", first_day: day(0), last_day: day(7), up_to: "" };
  });
  const change = (part: Partial<Deputizing>) => setAsked({ ...asked, ...part });
  return (
    <ActionDialog
      title="Name a deputy"
      description="What they sign for you says so, counts once, and ends with their last day."
      confirm="Sign"
      disabled={!asked.person || !asked.up_to.trim()}
      action={() => withKey("name your deputy", () => commands.setDeputy(asked))}
      onClose={onClose}
    >
      <Field label="Who">
        <Select
          options={others.map(({ id, name }) => ({ value: id, label: reveal(name) }))}
          value={asked.person}
          onChange={(person) => change({ person })}
        />
      </Field>
      <Row gap={3}>
        <Field label="First day" className={css.grow}>
          <Input value={asked.first_day ?? ""} onValue={(first_day) => change({ first_day })} />
        </Field>
        <Field label="Last day" className={css.grow}>
          <Input value={asked.last_day} onValue={(last_day) => change({ last_day })} />
        </Field>
      </Row>
      <Field label="Up to" hint="The most that a run which they sign may pay.">
        <Input value={asked.up_to} placeholder="£10,000" onValue={(up_to) => change({ up_to })} />
      </Field>
    </ActionDialog>
  );
}
