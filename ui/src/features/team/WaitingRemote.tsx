import { BellRing, MailOpen, UserPlus, X } from "lucide-react";
import { commands, type ReceivedRequest } from "../../bindings";
import {
  Button,
  IconButton,
  List,
  ListRow,
  Notice,
  reveal,
  RiskBadge,
  Section,
  Time,
  useAction,
} from "../../kit";
import { askToSign } from "../approval";
import { show } from "./files";
import { useReceived, useReminders, useSharedFiles, useTeam } from "./queries";

function useWaiting() {
  const requests = useReceived().data?.filter((it) => it.waits) ?? [];
  const isAdministrator = useTeam().data?.role === "administrator";
  const files = (useSharedFiles()?.waiting ?? []).flatMap((file) =>
    file.kind === "invitation" || (file.kind === "card" && isAdministrator) ? [file] : [],
  );
  return { requests, files };
}

export function useWaitingRemote() {
  const { requests, files } = useWaiting();
  return requests.length + files.length;
}

/** What has come from other computers, and reminders of what is about to lapse. */
export function WaitingRemote() {
  const { requests, files } = useWaiting();
  const reminders = useReminders().data ?? [];
  return (
    <>
      {reminders.map(({ request, title, lapses_at }) => (
        <Notice key={request} tone="caution" icon={BellRing}>
          The request for “{reveal(title)}” is unanswered, and lapses <Time at={lapses_at} />.
        </Notice>
      ))}
      {requests.length + files.length > 0 && (
        <Section title="From your team">
          <List label="From your team">
            {requests.map((request) => (
              <Received key={request.request} {...request} />
            ))}
            {files.map((file) => (
              <ListRow
                key={file.code}
                icon={UserPlus}
                title={reveal(
                  file.kind === "card"
                    ? `${file.owner ?? file.name} asks ${file.owner ? "for a new key" : "to join"}`
                    : `${file.from}'s team has added you`,
                )}
                detail="Compare a short code with them."
                onOpen={() => show(file)}
              />
            ))}
          </List>
        </Section>
      )}
    </>
  );
}

function Received({ request, title, version, from, risk, lapses_at }: ReceivedRequest) {
  const dismiss = useAction(() => commands.dismissRequest(request));
  const review = () => askToSign({ kind: "remote", request });
  return (
    <ListRow
      icon={MailOpen}
      title={reveal(title)}
      detail={
        <>
          Version {version} · sent by {reveal(from)} · lapses <Time at={lapses_at} />
        </>
      }
      onOpen={review}
    >
      <RiskBadge risk={risk} />
      <Button small onClick={review}>
        Review
      </Button>
      <IconButton small icon={X} label={`Dismiss “${title}”`} onClick={() => dismiss.mutate()} />
    </ListRow>
  );
}
