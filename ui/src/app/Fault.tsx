import { Component, type ReactNode } from "react";
import { Button, ErrorNotice, Stack } from "../kit";
import css from "./App.module.css";

interface Props {
  title: string;
  error: unknown;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Fault({ title, error, actions, children }: Props) {
  return (
    <Stack className={css.fault}>
      <h1>{title}</h1>
      <ErrorNotice error={error} actions={actions} />
      {children}
    </Stack>
  );
}

/** Keeps a page's failure to that page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  render() {
    if (!this.state.error) return this.props.children;
    const retry = <Button onClick={() => this.setState({ error: undefined })}>Try again</Button>;
    return <Fault title="This page cannot be shown" error={this.state.error} actions={retry} />;
  }
}
