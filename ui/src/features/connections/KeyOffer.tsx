import { KeyRound } from "lucide-react";
import type { KeyMove } from "../../bindings";
import { Button, Notice, reveal, Row, Stack } from "../../kit";

interface Props {
  moves: KeyMove[] | undefined;
  action: string;
  busy: boolean;
  onMove: () => void;
}

/** Offers to take the keys out of a plan. It shows nothing when none can be moved. */
export function KeyOffer({ moves, action, busy, onMove }: Props) {
  if (!moves?.length) return null;
  const title = moves.length > 1 ? "Move the keys into connections" : "Move the key into a connection";
  return (
    <Notice tone="accent" icon={KeyRound} title={title}>
      <Stack gap={2}>
        {moves.map(({ connection, address }) => (
          <p key={connection}>
            “{connection}” keeps it in this computer's keychain, and sends it only to {reveal(address)}.
          </p>
        ))}
        <Row>
          <Button small busy={busy} onClick={onMove}>
            {action}
          </Button>
        </Row>
      </Stack>
    </Notice>
  );
}
