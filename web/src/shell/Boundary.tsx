import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../ui/controls";
import { Empty } from "../ui/states";

/** Keeps a fault in one page, such as a part that could not be loaded, from blanking the window. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  render() {
    if (!this.state.error) return this.props.children;
    return (
      <Empty icon={CircleAlert} title="This page failed">
        <p role="alert">{this.state.error.message}</p>
        <Button onClick={() => location.reload()}>Reload; your tabs are kept</Button>
      </Empty>
    );
  }
}
