import { useQuery } from "@tanstack/react-query";
import {
  Archive,
  BellRing,
  ClipboardCheck,
  FileText,
  ListChecks,
  type LucideIcon,
  Receipt,
  Scale,
  Tags,
} from "lucide-react";
import { navigate } from "../../shell/router";
import { commands, type Example } from "../../bindings";
import { count, Loaded, RiskBadge, Row, Section, Spacer, Stack, useAction } from "../../kit";
import { NewPlanMenu } from "../editor";
import { ImportButton } from "../import";
import { CheckEvidenceButton } from "../team";
import css from "./Welcome.module.css";

const ICONS: Record<string, LucideIcon> = {
  "price-list": Tags,
  "archive-invoices": Archive,
  "check-export": ClipboardCheck,
  "chase-overdue-invoices": BellRing,
  "close-the-month": Scale,
  "pay-approved-expenses": Receipt,
  "month-end-checklist": ListChecks,
};

/** The simplest first. */
const ORDER = Object.keys(ICONS);
const byOrder = (a: Example, b: Example) => ORDER.indexOf(a.id) - ORDER.indexOf(b.id);

export function Welcome() {
  return (
    <Stack gap={6} className={css.welcome}>
      <Stack gap={2}>
        <h2 className={css.headline}>Only what you sign will run.</h2>
        <p className={css.lead}>
          Read a plan, change what you disagree with, and sign it. Countersign does exactly that, once, and
          keeps the record.
        </p>
      </Stack>
      <Examples />
      <Row className={css.own}>
        <div>
          <h2>Bring your own plan</h2>
          <p className="muted">Drop a file on this window, or paste what an agent wrote.</p>
        </div>
        <Spacer />
        <CheckEvidenceButton />
        <ImportButton />
        <NewPlanMenu />
      </Row>
    </Stack>
  );
}

export function Examples() {
  const examples = useQuery({ queryKey: ["examples"], queryFn: commands.examples, staleTime: Infinity });
  return (
    <Section
      title="Try an example"
      description="Each one really runs, on sample files, with no account or network."
    >
      <Loaded query={examples}>
        {(all) => (
          <ul className={css.examples}>
            {all.toSorted(byOrder).map((example) => (
              <ExampleCard key={example.id} {...example} />
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}

function ExampleCard({ id, title, objective, steps, risk }: Example) {
  const open = useAction(() => commands.openExample(id), {
    onSuccess: ({ plan }) => navigate({ page: "plan", plan }),
  });
  const Icon = ICONS[id] ?? FileText;
  return (
    <li className={css.example}>
      <div className={css.icon}>
        <Icon />
      </div>
      <button type="button" className={css.open} onClick={() => open.mutate()}>
        {title}
      </button>
      <p className={css.objective}>{objective}</p>
      <Row>
        <RiskBadge risk={risk} />
        <span className="muted small">{count(steps, "step")}</span>
      </Row>
    </li>
  );
}
