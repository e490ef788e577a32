import { Component, type ReactNode } from "react";
import { Failure } from "../ui/Loaded";

interface Props {
  address: string;
  children: ReactNode;
}

/** Keeps the navigation usable when a view breaks, or its code cannot be fetched. */
export class Boundary extends Component<Props, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  componentDidUpdate(before: Props) {
    if (this.state.error && before.address !== this.props.address) this.setState({ error: undefined });
  }

  render() {
    return this.state.error ? (
      <Failure error={this.state.error} retry={() => location.reload()} />
    ) : (
      this.props.children
    );
  }
}
