import { Component, type ReactNode } from "react";

interface Props {
  /** Shown in place of the children once they have failed. */
  fallback: (error: unknown, retry: () => void) => ReactNode;
  children: ReactNode;
}

/** Keeps a fault in one part of the window from blanking the rest. */
export class Boundary extends Component<Props, { fault?: { error: unknown } }> {
  state: { fault?: { error: unknown } } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: { error } };
  }

  render() {
    const { fault } = this.state;
    if (!fault) return this.props.children;
    return this.props.fallback(fault.error, () => this.setState({ fault: undefined }));
  }
}
