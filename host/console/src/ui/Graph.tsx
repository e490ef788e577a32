import { Background, Controls, type Edge, type Node, ReactFlow, type ReactFlowProps } from "@xyflow/react";
import "@xyflow/react/dist/style.css";
import { words } from "../language";
import "./graph.css";

const ariaLabelConfig = words(
  {
    "controls.ariaLabel": "Zoom",
    "controls.zoomIn.ariaLabel": "Zoom in",
    "controls.zoomOut.ariaLabel": "Zoom out",
    "controls.fitView.ariaLabel": "Fit to the window",
  },
  {
    "controls.ariaLabel": "缩放",
    "controls.zoomIn.ariaLabel": "放大",
    "controls.zoomOut.ariaLabel": "缩小",
    "controls.fitView.ariaLabel": "适应窗口",
  },
);

/** React Flow in the console's colours. It fills the body of a page that `fills`. */
export function Graph<N extends Node, E extends Edge>({ children, ...flow }: ReactFlowProps<N, E>) {
  return (
    <div className="graph">
      <ReactFlow minZoom={0.2} nodesConnectable={false} ariaLabelConfig={ariaLabelConfig} {...flow}>
        <Background gap={22} />
        <Controls showInteractive={false} />
        {children}
      </ReactFlow>
    </div>
  );
}
