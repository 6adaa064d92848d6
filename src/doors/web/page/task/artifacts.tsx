import { useState } from "preact/hooks";
import type { TaskView } from "../../../../core/task/view.ts";
import type { ArtifactPage, Artifacts } from "../../../../features/control/page/artifacts.ts";
import { PICTURE_TYPES } from "../../picture-types.ts";
import { taskPath, useData } from "../lib/api.ts";
import { bytes, number, plural, visible } from "../lib/format.ts";
import { linkToTask } from "../lib/route.ts";
import { Await, Empty, Panel, useFirst } from "../parts/basics.tsx";
import type { TabProps } from "./tab.ts";

function Preview({ task: { uuid, run }, path }: { task: TaskView; path: string }) {
  const [starts, setStarts] = useState([0]);
  const loaded = useData<ArtifactPage>(taskPath(uuid, "artifact", { run, path, from: starts.at(-1) }), {
    steady: true,
  });
  const download = `api/${taskPath(uuid, "download", { run, path })}`;
  const isPicture = Object.keys(PICTURE_TYPES).some((ending) => path.toLowerCase().endsWith(ending));

  function content({ size, text, end }: ArtifactPage) {
    if (isPicture) return <img class="picture" src={download} alt={path} />;
    if (text === undefined) return <p class="padded muted">A binary file of {bytes(size)}.</p>;
    return (
      <>
        {(end < size || starts.length > 1) && (
          <p class="row padded">
            <span class="muted grow">
              Bytes {number(starts.at(-1) ?? 0)} to {number(end)} of {bytes(size)}
            </span>
            <button
              type="button"
              class="button small"
              disabled={starts.length === 1}
              onClick={() => setStarts(starts.slice(0, -1))}
            >
              Earlier
            </button>
            <button
              type="button"
              class="button small"
              disabled={end >= size}
              onClick={() => setStarts([...starts, end])}
            >
              Later
            </button>
          </p>
        )}
        <div class="text output">{visible(text)}</div>
      </>
    );
  }

  return (
    <Panel title={<code>{visible(path)}</code>} beside={loaded.data && <a href={download}>Download</a>}>
      <Await loaded={loaded}>{content}</Await>
    </Panel>
  );
}

function Files({ task, files, total, chosen }: Artifacts & { task: TaskView; chosen: string }) {
  const [shown, more] = useFirst(files, "files");
  return (
    <div class="columns list-first">
      <Panel
        title={total > files.length ? `${files.length} of ${plural(total, "file")}` : plural(total, "file")}
      >
        <ul class="rows">
          {shown.map((path) => (
            <li key={path}>
              <a
                class="pick"
                href={linkToTask(task.id, { tab: "artifacts", path })}
                aria-current={path === chosen}
                data-stop
              >
                <code>{visible(path)}</code>
              </a>
            </li>
          ))}
        </ul>
        {more}
      </Panel>
      <Preview key={`${task.run} ${chosen}`} task={task} path={chosen} />
    </div>
  );
}

export function ArtifactsTab({ shownTask: { task, version }, query }: TabProps) {
  const loaded = useData<Artifacts>(taskPath(task.uuid, "artifacts", { run: task.run }), { version });
  return (
    <Await loaded={loaded}>
      {({ files, total }) =>
        files[0] === undefined ? (
          <Empty title="No artifacts">
            <p>
              The files that a task names, or that its worker reports, appear here once a run has completed.
            </p>
          </Empty>
        ) : (
          <Files task={task} files={files} total={total} chosen={query.path ?? files[0]} />
        )
      }
    </Await>
  );
}
