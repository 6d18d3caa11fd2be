import { type ReactNode, useState } from "react";
import type { InboxItem } from "../../bindings";
import { Button, LongList, Notice, reveal, revealAsText, Section, Time } from "../../kit";
import { InboxRow } from "./InboxRow";
import { lookOf, type SectionTitle, type ShowDialog, useInbox } from "./kinds";

/** Nothing while it has no items. */
export function InboxSection({ title }: { title: SectionTitle }) {
  const items = useInbox(title);
  const [dialog, setDialog] = useState<ReactNode>();
  const show: ShowDialog = (make) => setDialog(make(() => setDialog(undefined)));
  const rows = items.filter((item) => lookOf(item).open);
  return (
    <>
      {items.map((item) => !lookOf(item).open && <InboxNotice key={item.kind + item.id} item={item} />)}
      {rows.length > 0 && (
        <Section title={title}>
          <LongList label={title} items={rows}>
            {(item) => <InboxRow key={item.kind + item.id} item={item} show={show} />}
          </LongList>
        </Section>
      )}
      {dialog}
    </>
  );
}

function InboxNotice({ item }: { item: InboxItem }) {
  const { icon, verb, act } = lookOf(item);
  const button = act && (
    <Button small onClick={act}>
      {verb}
    </Button>
  );
  return (
    <Notice
      tone={item.counts ? "serious" : "caution"}
      icon={icon}
      title={revealAsText(item.title)}
      actions={button}
    >
      {reveal(item.message)}
      {item.deadline && (
        <>
          {" "}
          It lapses <Time at={item.deadline} />.
        </>
      )}
    </Notice>
  );
}
