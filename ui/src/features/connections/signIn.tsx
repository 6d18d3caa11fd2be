import { Globe, LogIn } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { commands, type Connection, events } from "../../bindings";
import { Button, Cancelled, ErrorNotice, Notice, Row, toast, useAction } from "../../kit";
import { navigate } from "../../shell/router";
import { withKey } from "../identity";
import { useConnections } from "./kinds";

/** A sign-in, and the notice to show while the person is in their browser. Leaving the screen ends it. */
export function useSignIn() {
  const [page, setPage] = useState<string>();
  const isWanted = useRef(false);
  const cancel = () => {
    isWanted.current = false;
    void commands.cancelSignIn();
  };
  useEffect(() => {
    return () => {
      if (isWanted.current) cancel();
    };
  }, []);
  const copy = useAction((address: string) => navigator.clipboard.writeText(address), {
    onSuccess: () => toast("Copied. Paste it into your browser."),
  });

  async function signIn(connection: Connection, secret: string | null = null) {
    isWanted.current = true;
    const stop = await events.signInOpened.listen(({ payload }) => setPage(payload));
    await withKey(`sign in to ${connection.name}`, () => commands.signIn(connection, secret))
      .catch((error: unknown) => {
        throw isWanted.current ? error : new Cancelled();
      })
      .finally(() => {
        isWanted.current = false;
        stop();
        setPage(undefined);
      });
  }

  const notice = page && (
    <Notice
      tone="accent"
      icon={Globe}
      actions={
        <>
          <Button small onClick={() => copy.mutate(page)}>
            Copy the link
          </Button>
          <Button small onClick={cancel}>
            Stop
          </Button>
        </>
      }
    >
      Finish signing in at {new URL(page).hostname}, in your browser.
    </Notice>
  );
  return { signIn, notice };
}

/** Signs in to a saved connection again. */
export function SignInAgain({ name }: { name: string }) {
  const connection = useConnections().data?.find((it) => it.name === name);
  const { signIn, notice } = useSignIn();
  const again = useAction((saved: Connection) => signIn(saved), { inline: true });
  return (
    <>
      <ErrorNotice error={again.error} />
      {notice}
      <Row>
        {connection?.sign_in && (
          <Button
            variant="primary"
            icon={LogIn}
            busy={again.isPending}
            onClick={() => again.mutate(connection)}
          >
            Sign in
          </Button>
        )}
        <Button onClick={() => navigate({ page: "settings", section: "connections" })}>
          Open its settings
        </Button>
      </Row>
    </>
  );
}
