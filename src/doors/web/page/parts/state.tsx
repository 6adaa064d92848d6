// How each state looks. It always has a word and a shape, besides its colour.
import type { ReviewVerdict } from "../../../../core/review/record.ts";
import { evidenceWord } from "../../../../core/verdict/doubts.ts";
import { Icon, type IconName } from "./icon.tsx";

export type Tone = "good" | "bad" | "warn" | "busy" | "review" | "plain";
export type Look = [label: string, icon: IconName, tone: Tone];

const LOOKS = new Map<string, Look>([
  ["unknown", ["Unknown", "question", "warn"]],
  ["completed", ["Completed", "eye", "review"]],
  ["failed", ["Failed", "cross", "bad"]],
  ["pending-approval", ["Needs approval", "shield", "warn"]],
  ["in-progress", ["Running", "spin", "busy"]],
  ["approved", ["Not started", "clock", "plain"]],
  ["submitted", ["Submitted", "ring", "plain"]],
  ["parked", ["Parked", "pause", "plain"]],
  ["routing-failed", ["Routing failed", "warning", "bad"]],
  ["accepted", ["Accepted", "check", "good"]],
  ["discarded", ["Discarded", "trash", "plain"]],
  ["cancelled", ["Cancelled", "slash", "plain"]],
]);

/** Words that say more than the state, where they are known. */
const PHASES = new Map<string, Look>([
  ["ready", ["Ready to start", "ring", "review"]],
  ["queued", ["Queued", "clock", "plain"]],
  ["blocked", ["Blocked", "pause", "plain"]],
  ["held", ["Held", "pause", "warn"]],
  ["stranded", ["Stranded", "warning", "bad"]],
  ["asking", ["Asks you", "question", "warn"]],
  ["idle", ["At a standstill", "pause", "warn"]],
  ["unmerged", ["Not merged", "check", "review"]],
  ["merging", ["Merging", "spin", "busy"]],
  ["merge-failed", ["Merge failed", "cross", "bad"]],
  ["merged", ["Merged", "check", "good"]],
]);

export const KNOWN_STATES = [...LOOKS.keys()];

export const lookOf = (state: string): Look =>
  LOOKS.get(state) ?? PHASES.get(state) ?? [state || "No status", "ring", "plain"];

export const Badge = ({ look: [label, icon, tone] }: { look: Look }) => (
  <span class={`badge ${tone}`}>
    <Icon name={icon} />
    {label}
  </span>
);

export const State = ({ state }: { state: string }) => <Badge look={lookOf(state)} />;

const EVIDENCE_LOOKS: Record<ReturnType<typeof evidenceWord>, Look> = {
  passed: ["Evidence passed", "check", "good"],
  failed: ["Evidence failed", "cross", "bad"],
  "in doubt": ["Evidence in doubt", "warning", "warn"],
  unchecked: ["Nothing was checked", "ring", "plain"],
};

export const EvidenceBadge = ({ evidence }: { evidence: Parameters<typeof evidenceWord>[0] }) => (
  <Badge look={EVIDENCE_LOOKS[evidenceWord(evidence)]} />
);

const REVIEWS: Record<ReviewVerdict, Look> = {
  approve: ["Reviewer approves", "check", "good"],
  changes: ["Reviewer wants changes", "warning", "warn"],
  none: ["No verdict from the reviewer", "question", "plain"],
};

export const ReviewBadge = ({ verdict }: { verdict: ReviewVerdict }) => <Badge look={REVIEWS[verdict]} />;
