import { Page } from "../../kit";
import { Welcome } from "./Welcome";

export function InboxPage() {
  return (
    <Page title="Inbox">
      <Welcome />
    </Page>
  );
}
