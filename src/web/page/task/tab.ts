import type { Review } from "../../../controller/review/task.ts";
import type { Route } from "../lib/route.ts";

export interface TabProps {
  review: Review;
  query: Route["query"];
}
