import { z } from 'zod';
import { exportFormats, labelKinds, targets, type ExportOptions } from '../../domain/export-options';
import type { CauseCount, ExportReport } from '../../domain/export-report';
import { maxSeed, methods, type Method, type SelectionSpec } from '../../domain/selection';
import type { TableOne } from '../../domain/table-one';
import { call } from '../call';
import { noParams } from './workspace';

const share = z.number().min(0).max(1);

export const rankingSchema = z.object({
  method: z.enum(methods),
  ratio: share.positive(),
  alpha: z.number().min(0),
  seed: z.int().min(0).max(maxSeed).optional(),
});

export const exportOptionsSchema = z.object({
  format: z.enum(exportFormats),
  labels: z.enum(labelKinds),
  threshold: share,
  target: z.enum(targets),
  earlyStop: z.boolean(),
});

/** All of a selection but its excluded files, which only the host may name. */
export const choicesSchema = rankingSchema.extend({
  filter: z.string(),
  excludeEvalSets: z.boolean(),
  corrections: z.boolean(),
  remeasured: z.union([z.boolean(), z.string()]),
});
export type Choices = z.output<typeof choicesSchema>;

/** What an editor's Select tab is set to. */
export interface Draft {
  choices: Choices;
  excludeFiles: SelectionSpec['excludeFiles'];
  options: ExportOptions;
}

export interface SourceStatistics extends TableOne {
  skippedLines: number;
  unsampledSteps: number;
}

export interface DatasetStatistics {
  all: SourceStatistics;
  sources: [name: string, SourceStatistics][];
}

/** Counts in equal bins from 0 to `max`. */
export interface Distribution {
  max: number;
  all: number[];
  subset: number[];
}

export interface Overlap {
  both: number;
  onlyHere: number;
  onlyThere: number;
}

export interface SelectionPreview {
  sources: {
    name: string;
    ranked: number;
    scoreAtCut?: number;
    tied: number;
    tiedKept: number;
    all: TableOne;
    kept: TableOne;
  }[];
  /** All that take part. */
  full: TableOne;
  /** The selection, then the other methods with the same quota. */
  subsets: (TableOne & { method: Method; name: string; overlap: Overlap })[];
  reliability: Distribution;
  mixture: Distribution;
  leftOut: CauseCount[];
  notes: string[];
}

export interface SavedOverlap {
  name: string;
  description: string;
  /** Absent where the saved file cannot be read. The description then says why. */
  overlap?: Overlap;
}

/** A bar, and the filter that shows what it counts. */
export interface Bar {
  label: string;
  count: number;
  filter: string;
}

export interface OverviewCharts {
  mc: Bar[];
  alpha: number;
  bis: (Bar & { from: number; to: number })[];
  byPosition: (Bar & { meanMc: number })[];
  firstError: Bar[];
}

export interface MissingImages {
  images: number;
  missing: number;
  examples: string[];
}

const out = { out: z.string(), force: z.boolean() };
const name = z.string();

export const selectCalls = {
  'overview.statistics': call<DatasetStatistics>()('view', noParams),
  'overview.charts': call<OverviewCharts>()('view', noParams),
  'overview.missingImages': call<MissingImages>()('view', noParams),
  'select.draft': call<Draft & { evalSets: string[] }>()('view', noParams),
  /** The models that have re-measured steps. */
  'select.policies': call<string[]>()('view', noParams),
  'select.choose': call()(
    'view',
    z.object({ choices: choicesSchema, options: exportOptionsSchema, stopExcluding: z.string() }).partial(),
  ),
  'select.exclude': call()('host', z.object({ paths: z.array(z.string()) })),
  'select.preview': call<SelectionPreview & { saved: SavedOverlap[] }>()('view', choicesSchema),
  'select.names': call<string[]>()('host', noParams),
  'select.save': call()('host', z.object({ name })),
  'select.delete': call()('host', z.object({ name })),
  'select.membership': call<{ name: string; description: string; inside: boolean }[]>()(
    'view',
    z.object({ row: z.int().min(0) }),
  ),
  /** Exports the draft, or with `whole` every rollout. */
  'select.export': call<ExportReport>()(
    'host',
    z.object({ ...out, options: exportOptionsSchema, whole: z.boolean() }),
  ),
  /** Those of an export's side files that exist. */
  'select.sidecars': call<string[]>()('host', z.object({ out: z.string() })),
  'select.rerun': call<ExportReport>()('host', z.object({ ...out, manifest: z.string() })),
};
