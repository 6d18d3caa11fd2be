import { CircleX, RotateCw, X } from "lucide-react";
import { type ReactNode, useDeferredValue, useMemo, useState } from "react";
import type { Money, OutcomeSummary } from "../../bindings";
import {
  Badge,
  Button,
  IconButton,
  Loading,
  reveal,
  revealAsText,
  Row,
  SearchInput,
  Spacer,
  TabList,
  TabPanel,
  Tabs,
} from "../../kit";
import { type Accepting, Concerns } from "./Concerns";
import { Difference, rowsThatDiffer } from "./Difference";
import type { Showing } from "./Effect";
import { ExportButton } from "./ExportButton";
import { Funnels } from "./Funnels";
import { Doubts, Headline } from "./Headline";
import css from "./outcome.module.css";
import { RepeatedEffects } from "./RepeatedEffects";
import { SingleEffects } from "./SingleEffects";
import { type EffectTab, tabsOf, useTablesWith } from "./tabs";

const AWAITED = "awaited";

/** A tab after those of the effects, such as the steps. */
export interface OtherTab {
  value: string;
  label: string;
  content: ReactNode;
}

interface Props extends Pick<Showing, "onAnswer"> {
  summary: OutcomeSummary | undefined;
  /** Takes the headline's place while there is none, or it is out of date. */
  status?: ReactNode;
  /** A summary is on its way. Any that is given is the one before. */
  isWorking?: boolean;
  /** What the outcome depends on, such as inputs. */
  premises?: ReactNode;
  otherTabs?: OtherTab[];
  /** The tab that the person has chosen, if any. */
  tab: string | null;
  onTab: (tab: string | null) => void;
  /** At first, only the rows that differ are shown. */
  differenceOnly?: boolean;
  accepting?: Accepting;
  onTick?: (items: number[], ticked: boolean) => void;
  /** Works it out again, with leave to spend this much on models. */
  onAgain?: (spend?: Money) => void;
}

/** Some rows of one outcome, or all of them. */
interface Narrowed {
  outcome: string | undefined;
  rows: number[] | null;
}

/** What will happen: the consequence first, and the rows under it. It fills the height that it is given. */
export function OutcomeScreen(props: Props) {
  const { summary, status, isWorking, otherTabs = [], onTab, differenceOnly, onAnswer, onAgain } = props;
  const [search, setSearch] = useState("");
  const searched = useDeferredValue(search);
  const [narrowed, setNarrowed] = useState<Narrowed>();
  const [outcome, difference] = [summary?.to_sign.outcome, summary?.difference];
  const differing = useMemo(() => (difference ? rowsThatDiffer(difference) : []), [difference]);
  const atFirst = differenceOnly && differing.length > 0 ? differing : null;
  const only = narrowed && narrowed.outcome === outcome ? narrowed.rows : atFirst;
  const narrow = (rows: number[] | null) => {
    setNarrowed({ outcome, rows });
    setSearch("");
    if (rows) onTab(null);
  };

  const tables = useTablesWith(summary, only);
  const effectTabs = tabsOf(summary?.tables ?? []).flatMap((it): EffectTab[] => {
    const [first, ...rest] = it.tables.filter((table) => tables?.includes(table) ?? true);
    return first ? [{ ...it, tables: [first, ...rest] }] : [];
  });
  const tabs = [
    ...(isWorking && !summary ? [{ value: AWAITED, label: "Outcome" }] : []),
    ...effectTabs.map((it) => ({ value: it.value, label: <TabLabel {...it} /> })),
    ...otherTabs,
  ];
  const troubled = effectTabs.find((it) =>
    it.tables.some(({ step, failing }) => failing > 0 || summary?.concerns.some((it) => it.step === step)),
  );
  const tab = (tabs.find((it) => it.value === props.tab) ?? troubled ?? tabs[0])?.value;
  const repeated = effectTabs.find((it) => it.value === tab && it.isRepeated);
  // "The same as before" would stand above a concern that says otherwise.
  const isWorthSaying = Boolean(difference?.sentences.length) || !summary?.concerns.length;

  return (
    <div className={css.screen}>
      {difference && isWorthSaying && !status && (
        <Difference difference={difference} onShow={() => narrow(differing)} />
      )}
      {status || (summary && <Headline summary={summary} />)}
      {summary && (
        <>
          <Concerns
            concerns={summary.concerns}
            accepting={props.accepting}
            onShow={(it) => narrow(it.rows)}
          />
          <Doubts summary={summary} onSpend={isWorking ? undefined : onAgain} />
        </>
      )}
      {props.premises}
      {summary && <Funnels summary={summary} />}
      {tab && (
        <Tabs value={tab} onChange={onTab}>
          <Row wrap className={css.toolbar}>
            <TabList label="What will happen" tabs={tabs} />
            {only && (
              <Button small icon={X} onClick={() => narrow(null)}>
                Showing {only.length.toLocaleString("en")}. Show all
              </Button>
            )}
            <Spacer />
            {summary && repeated && (
              <>
                <SearchInput label="Search" value={search} onValue={setSearch} />
                <ExportButton outcome={summary.outcome} table={repeated.tables[0]} />
              </>
            )}
            {summary && onAgain && (
              <IconButton
                icon={RotateCw}
                label="Work it out again"
                busy={isWorking}
                onClick={() => onAgain()}
              />
            )}
          </Row>
          <TabPanel value={AWAITED} className={css.panel}>
            <p className={css.meanwhile}>You can read the steps meanwhile.</p>
          </TabPanel>
          {effectTabs.map((it) => (
            <TabPanel key={it.value} value={it.value} className={css.panel}>
              {!summary || !tables || isWorking ? (
                <Loading />
              ) : it.isRepeated ? (
                <RepeatedEffects
                  summary={summary}
                  table={it.tables[0]}
                  label={it.name}
                  search={searched}
                  only={only}
                  onTick={props.onTick}
                  onAnswer={onAnswer}
                />
              ) : (
                <SingleEffects summary={summary} tables={it.tables} onAnswer={onAnswer} />
              )}
            </TabPanel>
          ))}
          {otherTabs.map(({ value, content }) => (
            <TabPanel key={value} value={value} className={css.panel}>
              {content}
            </TabPanel>
          ))}
        </Tabs>
      )}
      {summary?.purpose && (
        <p className={css.purpose} title={revealAsText(summary.purpose)}>
          <strong>In its author’s words:</strong> “{reveal(summary.purpose)}”
        </p>
      )}
    </div>
  );
}

function TabLabel({ name, tables }: EffectTab) {
  const sum = (key: "ticked" | "unticked" | "failing") => tables.reduce((all, it) => all + it[key], 0);
  const [ticked, unticked, failing] = [sum("ticked"), sum("unticked"), sum("failing")];
  return (
    <>
      {name}{" "}
      <span className={css.count}>
        {ticked.toLocaleString("en")}
        {unticked > 0 && ` of ${(ticked + unticked).toLocaleString("en")}`}
      </span>
      {failing > 0 && (
        <Badge tone="danger" icon={CircleX}>
          {failing.toLocaleString("en")} will fail
        </Badge>
      )}
    </>
  );
}
