import { z } from 'zod';
import type { Disagreement } from '../../domain/disagreement';
import type { ScoreImport } from '../../domain/import-report';
import type { ScoreExport } from '../../domain/score-export';
import type { ListedScoreSet, ScoreSet } from '../../domain/score-set';
import type { ScoringReport } from '../../domain/scoring-report';
import { call } from '../call';
import { noParams, rolloutIdSchema } from './workspace';

/** How a model is asked, in words. */
export interface ModelSummary {
  name: string;
  /** Or its servers. */
  folder: string;
  architecture: string;
  protocol: string;
  title: string;
  baseline: boolean;
  reason: string;
  meaning: string;
  score: string;
  images: string;
  /** The template, with two steps. */
  prompt: string;
  /** The line that has vLLM run a model that is on this machine. */
  serveCommand?: string;
}

export interface ModelStatus {
  /** The settings, which may be empty. */
  reference: string;
  protocol: string;
  /** As it was when the model was last opened. */
  model?: ModelSummary;
  /** Known once the model has been started in this window. */
  device?: { name: string; refusals: string[]; loaded: boolean };
  busy: boolean;
}

export interface HeatMap {
  set: ScoreSet;
  /** Rollouts. */
  scored: number;
  failed: number;
  stale: number;
  /** The steps that have both scores. */
  steps: number;
  disagreements: Record<Disagreement, number>;
  /** By rising MC. `low` and `high` bound the model's score. */
  cells: { mc: string; low: number; high: number; count: number; filter: string }[];
}

export interface DownloadOffer {
  bytes: number;
  licence: string;
}

/** An import that has stored nothing, and is to be asked for again with this option. */
export interface ImportPrompt {
  option: 'name' | 'force' | 'skipUnmatched';
  /** Why it is needed. For a name, the one to offer. */
  text: string;
}

const choice = z.object({
  model: z.string().min(1),
  protocol: z.string(),
  baseModel: z.string(),
  /** Set for a model that servers run. */
  servers: z.array(z.object({ endpoint: z.string(), key: z.string().optional() })).optional(),
});

export type ModelChoice = z.output<typeof choice>;

export const scoringCalls = {
  'model.status': call<ModelStatus>()('view', noParams),
  'model.protocols': call<{ name: string; title: string }[]>()('host', noParams),
  /** Asks the hub about a model that is not on this machine. Nothing is downloaded. */
  'model.offer': call<DownloadOffer | undefined>()('host', choice),
  'model.open': call<ModelSummary>()('host', choice),
  'model.unload': call()('view', noParams),
  'cuda.offer': call<DownloadOffer>()('host', noParams),
  'cuda.fetch': call()('host', noParams),
  'scores.run': call<
    ScoringReport & { fellBackOnCpu: boolean; serverWarnings: string[]; hasMc: boolean; blind: boolean }
  >()(
    'host',
    choice.extend({ scope: z.enum(['rollout', 'list', 'all']), rollout: rolloutIdSchema.optional() }),
  ),
  'scores.import': call<ScoreImport | ImportPrompt>()(
    'host',
    z.object({
      files: z.array(z.string()).min(1),
      name: z.string().optional(),
      force: z.boolean().optional(),
      skipUnmatched: z.boolean().optional(),
    }),
  ),
  'scores.export': call<ScoreExport>()(
    'host',
    z.object({ out: z.string(), format: z.enum(['jsonl', 'bis-eval']) }),
  ),
  'scores.sets': call<ListedScoreSet[]>()('host', noParams),
  'scores.rename': call()('host', z.object({ key: z.string(), name: z.string() })),
  'scores.remove': call()('host', z.object({ key: z.string() })),
  'scores.heatMap': call<HeatMap | undefined>()('view', noParams),
};
