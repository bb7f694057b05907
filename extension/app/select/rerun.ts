import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import type { Corpus } from '../../corpus/corpus';
import { fingerprintOf } from '../../corpus/fingerprint';
import { UserError } from '../../domain/errors';
import type { ExportReport } from '../../domain/export-report';
import { manifestKind } from '../../domain/export-sidecars';
import type { Job } from '../../domain/job';
import { plural } from '../../domain/wording';
import { readStoredJson } from '../../platform/stored-json';
import { exportOptionsSchema, rankingSchema } from '../../protocol/calls/select';
import { openDataset } from '../dataset';
import type { Workbench } from '../workbench';
import { exportSelection, type ExportRequest } from './export';
import { manifestVersion } from './manifest';
import { Pool } from './pool';
import { rowAt, rowsInList } from './row-places';
import { selectFrom, wholePool } from './selection';

const manifestSchema = z.object({
  tool: z.string(),
  selection: rankingSchema.optional(),
  limits: z.record(z.string(), z.unknown()),
  export: exportOptionsSchema,
  output: z.object({ fingerprint: z.string() }),
  inputs: z
    .array(
      z.object({
        path: z.string(),
        size: z.number(),
        fingerprint: z.string(),
        leftOut: z.array(z.object({ cause: z.string(), lines: z.string() })),
        overriddenScores: z.array(
          z.object({ line: z.string(), step: z.int().min(1), score: z.number().nullable() }),
        ),
      }),
    )
    .min(1),
});
type Manifest = z.output<typeof manifestSchema>;

const manifestFormat = {
  version: manifestVersion,
  kind: { name: manifestKind, noun: "an export's manifest" },
  shape: manifestSchema,
};

function checkSameInputs({ files }: Corpus, { inputs }: Manifest): void {
  if (files.length !== inputs.length)
    throw new UserError(
      `The export was made from ${plural(inputs.length, 'file')}, and this is ${files.length}.`,
    );
  files.forEach((file, at) => {
    if (file.size !== inputs[at].size || fingerprintOf(file.tags) !== inputs[at].fingerprint)
      throw new UserError(`${file.path} is not the file that the export was made from: its content differs.`);
  });
}

/** Filters, exclusions and overrides come from the manifest's lists, since labels and images may have changed. */
function recordedPool(corpus: Corpus, { inputs, limits }: Manifest): Pool {
  const overrides = inputs.map(({ overriddenScores }, at) => ({
    steps: overriddenScores.map(
      ({ line, step }) => corpus.stepStart[rowAt(corpus, corpus.files[at], line)] + step - 1,
    ),
    scores: overriddenScores.map(({ score }) => score ?? NaN),
  }));
  const pool = new Pool(corpus, overrides);
  const lists = inputs.flatMap(({ leftOut }, at) =>
    leftOut.map(({ cause, lines }) => ({ cause, rows: rowsInList(corpus, corpus.files[at], lines) })),
  );
  for (const cause of new Set(lists.map((list) => list.cause))) {
    const parts = lists.filter((list) => list.cause === cause).map((list) => list.rows);
    pool.leaveOut(cause, Uint32Array.from(parts.flatMap((part) => [...part])));
  }
  pool.limits = limits;
  return pool;
}

/** `paths` says where the inputs are now, if they have moved. */
export async function rerunExport(
  workbench: Workbench,
  request: Pick<ExportRequest, 'out' | 'force' | 'imageRoot'> & { manifest: string; paths: string[] },
  job: Job,
): Promise<ExportReport> {
  const manifest = readStoredJson(request.manifest, manifestFormat);
  const paths =
    request.paths.length > 0 ? request.paths : [...new Set(manifest.inputs.map(({ path }) => path))];
  const gone = request.paths.length === 0 && paths.find((path) => !existsSync(path));
  if (gone)
    throw new UserError(`${gone} is no longer there. Give its new place: prm-lens rerun MANIFEST PATH…`);
  const dataset = await openDataset(workbench, paths, job);
  checkSameInputs(dataset.corpus, manifest);
  const pool = recordedPool(dataset.corpus, manifest);
  const selection = manifest.selection ? selectFrom(pool, manifest.selection) : wholePool(pool);
  const repeats = {
    manifest: resolve(request.manifest),
    tool: manifest.tool,
    fingerprint: manifest.output.fingerprint,
  };
  return exportSelection(dataset, selection, { ...request, options: manifest.export, repeats }, job);
}
