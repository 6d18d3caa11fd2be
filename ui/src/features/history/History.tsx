import { ChartColumn } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { count, IconButton, Loaded, Loading, Row, SearchInput, Segmented, Spacer } from "../../kit";
import { Charts } from "./Charts";
import { Chips } from "./Chips";
import { ExceptionsTable } from "./ExceptionsTable";
import { ExportMenu } from "./ExportMenu";
import { Filters } from "./Filters";
import css from "./history.module.css";
import { useRunsToIndex } from "./queries";
import { RegisterTable } from "./RegisterTable";
import { RunsTable } from "./RunsTable";
import { narrow, useShown } from "./state";
import { Views } from "./Views";

const LISTS = [
  { value: "runs", label: "All runs" },
  { value: "register", label: "Register" },
  { value: "exceptions", label: "Exceptions" },
] as const;
const TYPING_PAUSE = 150;

/** The body of the Runs page. */
export function History({ problems }: { problems: ReactNode }) {
  const { list, withCharts } = useShown();
  return (
    <Loaded query={useRunsToIndex()}>
      {(left) =>
        left > 0 ? (
          <Loading>{`Preparing the history for searching: ${count(left, "run")} to go…`}</Loading>
        ) : (
          <>
            <div className={css.alert}>{problems}</div>
            <Row className={css.toolbar}>
              <Segmented
                label="What to list"
                options={LISTS}
                value={list}
                onChange={(list) => useShown.setState({ list })}
              />
              <Search />
              <Filters />
              {list !== "register" && <Views />}
              <Spacer />
              {list === "runs" && (
                <IconButton
                  icon={ChartColumn}
                  label={withCharts ? "Hide the charts" : "Show the charts"}
                  onClick={() => useShown.setState({ withCharts: !withCharts })}
                />
              )}
              <ExportMenu />
            </Row>
            <Chips />
            {list === "runs" && withCharts && <Charts />}
            {list === "runs" && <RunsTable />}
            {list === "register" && <RegisterTable />}
            {list === "exceptions" && <ExceptionsTable />}
          </>
        )
      }
    </Loaded>
  );
}

function Search() {
  const search = useShown(({ query }) => query.search ?? "");
  const isRegister = useShown(({ list }) => list === "register");
  const [typed, setTyped] = useState<string | null>(null);
  useEffect(() => {
    if (typed === null) return;
    const timer = setTimeout(() => {
      narrow({ search: typed });
      setTyped(null);
    }, TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <SearchInput
      label={isRegister ? "Search the register" : "Search runs"}
      placeholder={isRegister ? "Supplier, invoice, address" : "Search in runs"}
      value={typed ?? search}
      onValue={setTyped}
    />
  );
}
