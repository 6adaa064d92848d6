import type { ShownTask } from "../../../../features/control/page/task.ts";
import type { Route } from "../lib/route.ts";

export interface TabProps {
  shownTask: ShownTask;
  query: Route["query"];
}
