import { CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import { commands, type Health } from "../../bindings";
import {
  Badge,
  Button,
  Card,
  Facts,
  type Look,
  reveal,
  Row,
  Section,
  Spacer,
  Stack,
  useAction,
} from "../../kit";

const LOOKS: Record<Health, Look> = {
  good: { label: "Works", tone: "good", icon: CircleCheck },
  warning: { label: "Not available", tone: "caution", icon: TriangleAlert },
  failed: { label: "Does not work", tone: "danger", icon: CircleX },
};

export function Checkup() {
  const examine = useAction(commands.examine);
  return (
    <Section title="This computer">
      <Card>
        <Stack>
          <Row>
            <p>Tries the database, the keychain, the sandbox, connections and agents. It changes nothing.</p>
            <Spacer />
            <Button busy={examine.isPending} onClick={() => examine.mutate()}>
              Check this computer
            </Button>
          </Row>
          {examine.data && (
            <Facts
              facts={examine.data.checks.map(({ part, health, message, hint }) => {
                const { label, ...look } = LOOKS[health];
                return [
                  reveal(part),
                  <>
                    <Badge {...look}>{label}</Badge> {reveal(`${message} ${hint}`)}
                  </>,
                ];
              })}
            />
          )}
        </Stack>
      </Card>
    </Section>
  );
}
