import type { Offer, ShownTask } from "../../../../features/control/page/task.ts";
import { commentsIn } from "../diff/comments.ts";
import { useDrafts } from "../lib/drafts.ts";
import { OFFERS, wordingOf } from "./offers.ts";

export function Actions({ shownTask, onChoose }: { shownTask: ShownTask; onChoose(offer: Offer): void }) {
  const comments = commentsIn(useDrafts(shownTask.task.uuid));
  const hasFailed = shownTask.task.state === "failed" || shownTask.offers.includes("accept_anyway");
  const offers = (Object.keys(OFFERS) as Offer[]).filter((offer) => shownTask.offers.includes(offer));
  return (
    <div class="actions">
      {offers.map((offer) => {
        const {
          label,
          key,
          style = offer === "continue" && hasFailed ? "primary" : "",
        } = wordingOf(offer, shownTask.task);
        return (
          <button
            key={offer}
            type="button"
            class={`button ${style}`}
            title={key && `${label} (${key})`}
            aria-keyshortcuts={key}
            onClick={() => onChoose(offer)}
          >
            {label}
            {offer === "continue" && comments.length > 0 && (
              <span class="count strong">{comments.length}</span>
            )}
          </button>
        );
      })}
    </div>
  );
}
