import type { ErrorCode } from '../domain/errors';
import type { Interval } from '../domain/beta';
import type { Disagreement } from '../domain/disagreement';
import type { Progress } from '../domain/job';
import type { KeyMap } from '../domain/keys';
import type { LabelEvent } from '../domain/marks';
import type { McScore, RolloutId, StepLabel } from '../domain/rollout';
import type { ScoreOutcome, ScoreSet } from '../domain/score-set';
import type { ViewTarget } from './notices';

export interface StepView {
  text: string;
  mc?: McScore & { sampled: boolean; low: boolean; interval?: Interval };
  fileLabel?: StepLabel;
  /** The score of the chosen score set, else the one in the file. */
  model?: number;
  disagreement?: Disagreement;
}

export interface RolloutView {
  id: RolloutId;
  row: number;
  /** Where its source and line would not name it. */
  title?: string;
  source: string;
  file: string;
  line: number;
  question: string;
  prompt?: string;
  answer?: string;
  images: string[];
  steps: StepView[];
  blind: boolean;
  annotator: string;
  marks: LabelEvent[];
  bis?: {
    value: number;
    mixture: number;
    reliability: number;
    alpha: number;
    rank: number;
    tied: number;
    of: number;
  };
  policyModel?: string;
  outcome?: boolean;
  scores?: ({ set: ScoreSet; chosen: boolean } & ScoreOutcome)[];
  threshold?: number;
}

export interface ListItem {
  row: number;
  source: string;
  line: number;
  question: string;
  steps: number;
  labelled: number;
  skipped: boolean;
  /** Null for a step that has no measured score. */
  mc?: (number | null)[];
  /** Where there are no MC scores. */
  fileLabels?: (StepLabel | null)[];
  bis?: number;
  lowMc?: number;
  disagreements?: number;
}

/** Only the named fields. Every other one is forbidden, so a field that is added later is hidden from the start. */
type Only<Whole, Field extends keyof Whole> = Pick<Whole, Field> &
  Partial<Record<Exclude<keyof Whole, Field>, never>>;

type Place = 'row' | 'source' | 'line' | 'question';

export type BlindView = Only<
  Omit<RolloutView, 'steps'>,
  Place | 'id' | 'file' | 'prompt' | 'answer' | 'images' | 'blind' | 'annotator' | 'marks'
> & { steps: Only<StepView, 'text'>[] };

export type BlindListItem = Only<ListItem, Place | 'steps' | 'labelled' | 'skipped'>;

export interface ListState {
  /** Changes whenever the rows do. */
  token: number;
  count: number;
  /** False while a text search or the indexing is still adding rows. */
  complete: boolean;
  /** Where the rollout that was asked after stands. */
  position?: number;
  /** Set where that rollout is no longer in the data set. */
  gone?: boolean;
  /** It comes with the count, which saves a round trip after each filter and sort. */
  firstPage: ListItem[];
}

export const listPageSize = 16;

export interface DatasetOptions {
  blind: boolean;
  /** The key of the score set that is compared with MC. It is needed where several have scores for the data set. */
  scoreSet?: string;
  threshold: number;
  imageFolders: string[];
}

export interface FilterHint {
  /** What completion inserts. */
  text: string;
  help: string;
  /** Set where the hint is also offered as a button, to that button's text. */
  preset?: string;
}

export interface DatasetSummary {
  name: string;
  paths: readonly string[];
  formats: string[];
  rollouts: number;
  indexing?: Progress;
  /** The user cancelled the indexing, so only the first rows are there. */
  stopped: boolean;
  error?: string;
  errorCode?: ErrorCode;
  /** Why labels or scores cannot be read. The data set can still be inspected. */
  projectError?: string;
  projectErrorCode?: ErrorCode;
  badLines: number;
  /** Labelled rollouts that are no longer here. */
  detached: number;
  hasMc: boolean;
  blind: boolean;
  threshold: number;
  scoreSet?: string;
  scoreSets: ScoreSet[];
  lowMcCutoff: number;
  annotator: string;
  labelledSteps: number;
  keys: KeyMap;
  hints: FilterHint[];
  sorts: { id: string; title: string }[];
}

export type ImageView =
  { bytes: Uint8Array; mime: string; width: number; height: number } | { cause: string; tried: string[] };

export interface Problems {
  badLines: {
    file: string;
    unit: string;
    count: number;
    first: { line: number; cause: string; code?: ErrorCode }[];
  }[];
  /** Labelled rollouts that are not in this data set, although they were or may have been. */
  detached: DetachedList;
  /** Those of files that have gone, which nothing ties to this data set. */
  ofLostFiles: DetachedList;
}

export interface DetachedList {
  count: number;
  /** Imported labels that never met their rollout have no file, question or text. */
  first: {
    id: RolloutId;
    file?: string;
    question?: string;
    marks: (Pick<LabelEvent, 'step' | 'label' | 'annotator' | 'note' | 'skip'> & { text?: string })[];
  }[];
}

export interface TreeNode {
  id: string;
  label: string;
  description?: string;
  tooltip?: string;
  /** A codicon's name. */
  icon?: string;
  /** What `viewItem` is in a menu's `when` clause. */
  context?: string;
  expanded?: boolean;
  children?: TreeNode[];
  /** A click opens this data set at this place. */
  open?: { paths: string[] } & ViewTarget;
  /** Or it runs this command, named without its prefix. */
  command?: { id: string; argument?: unknown };
}
