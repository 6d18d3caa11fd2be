import { BetweenHorizontalStart, Plus, X } from "lucide-react";
import { memo } from "react";
import { useShallow } from "zustand/shallow";
import { Button, IconButton, Markdown, Row } from "../../../kit";
import { outlineOf } from "../../plan/outline";
import { insertBetween } from "../actions";
import { type Pick, Picker, PickList } from "../fields/Picker";
import { disconnect } from "../model/structure";
import { usePlan, useSession } from "../session";
import css from "./panel.module.css";
import { Part } from "./Part";

/** The steps that one waits for: the graph's links, without the graph. */
export const Needs = memo(function Needs({ id, needs }: { id: string; needs: string[] }) {
  const session = useSession();
  const picks = async (close: () => void): Promise<Pick[]> => {
    const refusals = await session.refusals({ end: "to", step: id });
    const { plan } = session.work;
    const { rows, byId } = outlineOf(plan);
    const own = byId.get(id)?.index ?? 0;
    const others = [...rows.slice(0, own).reverse(), ...rows.slice(own + 1)].filter(
      (row) => !needs.includes(row.step.id),
    );
    return others.map(({ step, number, index }) => ({
      key: step.id,
      group: index < own ? "Above this step" : "Below this step",
      label: `${number}. ${step.title}`,
      refusal: refusals.get(step.id),
      onPick: () => {
        close();
        void session.restructure(() => ({ kind: "link", add: { from: step.id, to: id }, remove: null }));
      },
    }));
  };
  return (
    <Part title="Waits for" hint={needs.length === 0 ? "No other step. It can start at once." : undefined}>
      {needs.length > 0 && (
        <ul className={css.needs}>
          {needs.map((need) => (
            <Need key={need} from={need} to={id} />
          ))}
        </ul>
      )}
      <Row>
        <Picker
          label="Steps to wait for"
          trigger={
            <Button small icon={Plus}>
              Wait for a step
            </Button>
          }
        >
          {(close) => (
            <PickList
              label="Steps to wait for"
              empty="There is no other step to wait for."
              picks={() => picks(close)}
            />
          )}
        </Picker>
      </Row>
    </Part>
  );
});

function Need({ from, to }: { from: string; to: string }) {
  const session = useSession();
  const [number = "?", title = "A step that is not in the plan"] = usePlan(
    useShallow((plan) => {
      const row = outlineOf(plan).byId.get(from);
      return [row?.number, row?.step.title];
    }),
  );
  return (
    <li>
      <span className="muted">{number}</span>
      <Markdown inline text={title} className="truncate" />
      <IconButton
        small
        icon={BetweenHorizontalStart}
        label={`Insert a step between step ${number} and this one`}
        onClick={() => insertBetween(session, from, to)}
      />
      <IconButton
        small
        icon={X}
        label={`Stop waiting for step ${number}`}
        onClick={() => session.edit((plan) => disconnect(plan, from, to))}
      />
    </li>
  );
}
