// Ralph's prd.json. It has many variants, since people write their own.

import * as z from "zod";
import { isObject, withPlainKeys } from "../../../../core/data.ts";
import { invalid } from "../../../../core/refusal.ts";
import { firstLine } from "../../../../core/text.ts";
import type { PlanFormat } from "../format.ts";
import { field, headed, idFromTitle, inOrder, itemOf, ownId, paragraphs, standingOf } from "./parts.ts";

const flag = z.union([z.boolean(), z.stringbool()], "must be true or false").nullish();

const storySchema = z.object({
  id: field.text,
  title: field.text,
  description: field.text,
  steps: field.text,
  acceptancecriteria: field.text,
  notes: field.text,
  priority: z.coerce.number().catch(Infinity),
  passes: flag,
  complete: flag,
  completed: flag.catch(undefined),
  status: field.word,
  dependson: field.ids.optional(),
  dependencies: field.ids.optional(),
});

function storiesIn(data: unknown): unknown[] | undefined {
  const named = isObject(data) && (data.userStories ?? data.user_stories ?? data.stories);
  if (Array.isArray(named)) return named;
  const lists = (isObject(data) ? Object.values(data) : [data]).filter(Array.isArray);
  const isStory = (item: unknown) =>
    isObject(item) && ("passes" in item || ("steps" in item && "description" in item));
  return lists.find((list) => list.some(isStory));
}

export const ralph: PlanFormat = {
  name: "Ralph's prd.json",
  read({ data }) {
    const given = storiesIn(data);
    if (!given) return undefined;
    const stories = given.map((typed, index) => {
      const story = itemOf(storySchema, withPlainKeys(typed), `story ${index + 1}`);
      if (!story.title && !story.description)
        throw invalid(`story ${index + 1} has neither title nor description.`);
      return story;
    });
    stories.sort((a, b) => a.priority - b.priority || 0);
    const items = stories.map((story) => {
      const { isFinished, isDeferred } = standingOf(story.status);
      return {
        id: story.id ? ownId(story.id) : idFromTitle(story.title || firstLine(story.description)),
        prompt: paragraphs(
          story.title,
          story.description,
          headed("Steps", story.steps),
          headed("Acceptance criteria", story.acceptancecriteria),
          headed("Notes", story.notes),
        ),
        depends_on: (story.dependson ?? story.dependencies ?? []).map(ownId),
        isFinished: story.passes ?? story.complete ?? story.completed ?? isFinished,
        isDeferred,
      };
    });
    const { branchName, description } = isObject(data) ? data : {};
    return {
      // The file is written anew for each feature, with the same ids.
      name: typeof branchName === "string" ? branchName.replace(/^.*\/|^(main|master)$/, "") : undefined,
      prompt: typeof description === "string" ? paragraphs(description) || undefined : undefined,
      items: items.some(({ depends_on }) => depends_on.length > 0) ? items : inOrder(items),
    };
  },
};
