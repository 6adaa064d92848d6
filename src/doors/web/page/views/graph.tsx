import { graphlib, layout } from "@dagrejs/dagre";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Graph } from "../../../../features/control/page/pictures.ts";
import { useData, withQuery } from "../lib/api.ts";
import { number } from "../lib/format.ts";
import { linkTo, linkToTask, type Route, useTitle } from "../lib/route.ts";
import { Await, Empty, Heading, Notice, Panel, Scroller } from "../parts/basics.tsx";
import { lookOf, State } from "../parts/state.tsx";

const NODE = { width: 236, height: 68 };

/** Of the window. The frame takes up to 75%. */
const FITTED_HEIGHT = 0.68;

interface Point {
  x: number;
  y: number;
}

function laidOut({ nodes, edges }: Graph) {
  const graph = new graphlib.Graph().setGraph({
    rankdir: "LR",
    nodesep: 20,
    ranksep: 72,
    marginx: 28,
    marginy: 28,
  });
  for (const { uuid } of nodes) graph.setNode(uuid, { ...NODE });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  layout(graph);
  return graph;
}

/** It bends only between the columns of boxes, and crosses each column in the gap that the layout left for it. */
function curve(from: Point, to: Point, points: Point[], columns: Set<number>): string {
  const half = NODE.width / 2;
  const gaps = points.filter(({ x }) => columns.has(x) && x > from.x && x < to.x);
  let last = { x: from.x + half, y: from.y };
  const bendTo = (x: number, y: number) =>
    `C${(last.x + x) / 2},${last.y} ${(last.x + x) / 2},${y} ${x},${y}`;
  let path = `M${last.x},${last.y}`;
  for (const { x, y } of gaps) {
    path += `${bendTo(x - half, y)}H${x + half}`;
    last = { x: x + half, y };
  }
  return path + bendTo(to.x - half - 7, to.y);
}

function Picture({ data, around, isFitted }: { data: Graph; around?: string; isFitted: boolean }) {
  const { nodes, edges } = data;
  const graph = useMemo(() => laidOut(data), [JSON.stringify([nodes.map(({ uuid }) => uuid), edges])]);
  const { width = 1, height = 1 } = graph.graph();
  const columns = new Set(nodes.map(({ uuid }) => graph.node(uuid).x));
  const picture = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState(1);
  useLayoutEffect(() => {
    const room = picture.current?.parentElement?.clientWidth ?? width;
    setZoom(isFitted ? Math.min(1, room / width, (innerHeight * FITTED_HEIGHT) / height) : 1);
  }, [isFitted, width, height]);
  const byUuid = new Map(nodes.map((node) => [node.uuid, node]));
  const blocks = (uuid: string) => byUuid.get(uuid)?.blocks;
  const blockersOf = (uuid: string) =>
    edges.filter(({ from, to }) => to === uuid && blocks(from)).map(({ from }) => byUuid.get(from)?.id);
  return (
    <div class="graph" ref={picture} style={{ zoom, width: `${width}px`, height: `${height}px` }}>
      <svg width={width} height={height} aria-hidden="true">
        <marker id="arrow" viewBox="0 0 8 8" refX="1" refY="4" markerWidth="5" markerHeight="5" orient="auto">
          <path d="M0 0 8 4 0 8z" />
        </marker>
        {edges.map(({ from, to }) => (
          <path
            key={from + to}
            class={blocks(from) ? "edge blocking" : "edge"}
            d={curve(graph.node(from), graph.node(to), graph.edge(from, to).points, columns)}
            marker-end="url(#arrow)"
          />
        ))}
      </svg>
      {nodes.map(({ uuid, id, state, summary }) => (
        <a
          key={uuid}
          class={`node ${lookOf(state)[2]}`}
          href={linkToTask(id)}
          aria-current={id === around}
          data-stop
          style={{
            left: `${graph.node(uuid).x - NODE.width / 2}px`,
            top: `${graph.node(uuid).y - NODE.height / 2}px`,
            width: `${NODE.width}px`,
            height: `${NODE.height}px`,
          }}
        >
          <strong title={summary}>{summary}</strong>
          <code>{id}</code>
          <State state={state} />
          {blockersOf(uuid).length > 0 && (
            <span class="unseen">Blocked by {blockersOf(uuid).join(", ")}</span>
          )}
        </a>
      ))}
    </div>
  );
}

const Legend = () => (
  <span class="legend">
    <span class="line blocking">Still blocks</span>
    <span class="line">Accepted, so it blocks no more</span>
  </span>
);

export function GraphPanel({ title, data, around }: { title: string; data: Graph; around?: string }) {
  const [isFitted, setFitted] = useState(false);
  return (
    <>
      {(data.total.nodes > data.nodes.length || data.total.edges > data.edges.length) && (
        <Notice>
          This shows {data.nodes.length} of {number(data.total.nodes)} linked tasks, and {data.edges.length}{" "}
          of the {number(data.total.edges)} links among those. Open a task to see the graph around it.
        </Notice>
      )}
      <Panel
        title={title}
        beside={
          <span class="row">
            <Legend />
            <span class="choices">
              <button type="button" aria-pressed={isFitted} onClick={() => setFitted(!isFitted)}>
                Fit
              </button>
            </span>
          </span>
        }
      >
        <Scroller label="Dependency graph">
          <Picture data={data} around={around} isFitted={isFitted} />
        </Scroller>
      </Panel>
    </>
  );
}

export function GraphView({ route: { query } }: { route: Route }) {
  useTitle("Dependencies");
  const loaded = useData<Graph>(withQuery("graph", query), { live: true });
  return (
    <>
      <Heading title="Dependencies" lead="A task can start once each task that points to it is accepted.">
        {query.around && <a href={linkTo("graph")}>Show all</a>}
      </Heading>
      <Await loaded={loaded}>
        {(data) =>
          data.nodes.length === 0 ? (
            <Empty title="No task depends on another">
              <p>
                Tasks that are submitted with <code>depends_on</code> are drawn here.
              </p>
            </Empty>
          ) : (
            <GraphPanel
              title={query.around ? `Around ${query.around}` : `${data.nodes.length} linked tasks`}
              data={data}
              around={query.around}
            />
          )
        }
      </Await>
    </>
  );
}
