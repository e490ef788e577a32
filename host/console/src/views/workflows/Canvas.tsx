import { type Edge, Handle, MarkerType, type Node, type NodeProps, Position, useReactFlow } from "@xyflow/react";
import { TriangleAlert } from "lucide-react";
import { useEffect, useState } from "react";
import { useAgentNames } from "../../api/names";
import { Graph } from "../../ui/Graph";
import {
  type Arrow,
  arrowId,
  changeStep,
  connect,
  type Drawing,
  hasInput,
  nameOfStep,
  removeArrow,
  removeStep,
  type Step,
  STEP_SIZE,
} from "./drawing";
import { BRANCH_NAMES, KINDS, type Progress, StatusBadge, STATUSES } from "./looks";
import "./workflows.css";

type StepNode = Node<{ step: Step; detail: string; progress?: Progress; problem?: string }, "step">;

interface Props {
  drawing: Drawing;
  selected: string;
  onSelect(id: string): void;
  /** Without it, the graph is only shown. */
  onEdit?(edit: (drawing: Drawing) => Drawing): void;
  progress?: Progress[];
  problems?: { node: string | null; message: string }[];
  /** The view is fitted to the graph whenever this changes. */
  fitOn?: unknown;
}

const FIT = { maxZoom: 1, padding: 0.12 };
const nodeTypes = { step: StepCard };

export function Canvas({ drawing, selected, onSelect, onEdit, progress, problems, fitOn }: Props) {
  const [selectedArrow, selectArrow] = useState("");
  const { nameOf: nameOfAgent } = useAgentNames();
  const progressOf = (id: string) => progress?.find((state) => state.id === id);

  const nodes = drawing.nodes.map((step): StepNode => {
    const agents = [step.agent ?? [], step.participants ?? []].flat().map(nameOfAgent).join(", ");
    const problem = problems?.find(({ node }) => node === step.id)?.message;
    return {
      id: step.id,
      type: "step",
      position: step.position ?? { x: 0, y: 0 },
      ...STEP_SIZE,
      measured: STEP_SIZE,
      selected: step.id === selected,
      ariaLabel: `${KINDS[step.kind].name}: ${nameOfStep(step)}`,
      data: {
        step,
        detail: agents || step.text || step.code || KINDS[step.kind].name,
        progress: progressOf(step.id),
        problem,
      },
    };
  });

  function edgeOf(arrow: Arrow): Edge {
    const [from, to] = [progressOf(arrow.from), progressOf(arrow.to)];
    const wasTaken = from?.status === "done" && (!from.branch || from.branch === (arrow.when ?? "approved"));
    return {
      id: arrowId(arrow),
      source: arrow.from,
      target: arrow.to,
      label: arrow.when && BRANCH_NAMES[arrow.when],
      selected: arrowId(arrow) === selectedArrow,
      animated: wasTaken && to?.status === "running",
      className: wasTaken ? "workflow-taken" : undefined,
      markerEnd: { type: MarkerType.ArrowClosed, color: wasTaken ? "var(--success)" : "var(--faint)" },
    };
  }

  return (
    <Graph
      nodes={nodes}
      edges={drawing.edges.map(edgeOf)}
      nodeTypes={nodeTypes}
      fitView
      fitViewOptions={FIT}
      nodesDraggable={Boolean(onEdit)}
      nodesConnectable={Boolean(onEdit)}
      edgesFocusable={Boolean(onEdit)}
      selectNodesOnDrag={false}
      multiSelectionKeyCode={null}
      selectionKeyCode={null}
      // The keys are this element's, so that they delete nothing while someone types in the panel.
      deleteKeyCode={null}
      panActivationKeyCode={null}
      onKeyDown={({ key }) => {
        if (key !== "Delete" && key !== "Backspace") return;
        onEdit?.((drawing) => removeArrow(removeStep(drawing, selected), selectedArrow));
      }}
      onConnect={({ source, target }) => onEdit?.((drawing) => connect(drawing, source, target))}
      onNodesChange={(changes) => {
        const changed = changes.applyTo(nodes);
        const moved = changed.filter(({ position }, index) => position !== nodes[index]?.position);
        moved.forEach(({ id, position }) => onEdit?.((drawing) => changeStep(drawing, id, { position })));
        const now = changed.find((node) => node.selected)?.id ?? "";
        if (now !== (nodes.find((node) => node.selected)?.id ?? "")) onSelect(now);
      }}
      onEdgesChange={(changes) =>
        selectArrow(changes.applyTo(drawing.edges.map(edgeOf)).find((edge) => edge.selected)?.id ?? "")
      }
    >
      <Refit on={fitOn} />
    </Graph>
  );
}

function Refit({ on }: { on: unknown }) {
  const { fitView } = useReactFlow();
  useEffect(() => {
    // A panel that has just opened takes its room first.
    const frame = requestAnimationFrame(() => void fitView(FIT));
    return () => cancelAnimationFrame(frame);
  }, [on, fitView]);
  return null;
}

function StepCard({ data: { step, detail, progress, problem }, isConnectable }: NodeProps<StepNode>) {
  const { icon: Icon, tone } = KINDS[step.kind];
  const handle = { isConnectable, className: isConnectable ? undefined : "workflow-fixed" };
  return (
    <div
      className="workflow-step"
      data-status={progress?.status}
      data-tone={progress && STATUSES[progress.status].tone}
    >
      <Handle type="target" position={Position.Top} {...handle} hidden={!hasInput(step.kind)} />
      <span className="workflow-sign" data-tone={tone}>
        <Icon aria-hidden />
      </span>
      <div className="grow">
        <strong className="truncate">{nameOfStep(step)}</strong>
        <small className="truncate">{detail}</small>
      </div>
      {problem && <TriangleAlert className="workflow-problem" role="img" aria-label={problem} />}
      {progress && progress.status !== "pending" && <StatusBadge status={progress.status} />}
      <Handle type="source" position={Position.Bottom} {...handle} hidden={step.kind === "output"} />
    </div>
  );
}
