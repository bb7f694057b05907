import { fileState } from '../../corpus/file-state';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { SelectionSpec } from '../../domain/selection';
import type { SavedOverlap, SelectionPreview } from '../../protocol/calls/select';
import type { Dataset } from '../dataset';
import { excludedSetFolders } from './excluded-sets';
import { previewed } from './filter-terms';
import { findPool } from './pool';
import { overlapOf, Previewer } from './preview';
import { savedSelection, savedSelectionNames } from './saved-selections';
import { tiedRows, type Selection } from './selection';
import { wordCounts } from './statistics';

const previewers = new WeakMap<Dataset, { key: string; previewer: Previewer }>();

/** Differs whenever the pool may. */
function poolKey(dataset: Dataset, spec: SelectionSpec): string {
  const { workbench, options } = dataset;
  const { filter, excludeFiles, excludeEvalSets, corrections, remeasured } = spec;
  const { project, settings } = workbench;
  const usesProject = filter.trim() !== '' || corrections !== false || remeasured !== false;
  return JSON.stringify([
    [filter, corrections, remeasured, options, settings],
    excludeFiles.map((path) => [path, fileState(path)?.signature]),
    excludeEvalSets && excludedSetFolders(dataset),
    usesProject && [
      project.labels.refresh(),
      project.scores.revision(),
      workbench.project.remeasurements.revision(),
    ],
  ]);
}

async function previewerFor(dataset: Dataset, spec: SelectionSpec, job: Job): Promise<Previewer> {
  const key = poolKey(dataset, spec);
  const known = previewers.get(dataset);
  const pool = known?.key === key ? known.previewer.pool : await findPool(dataset, spec, job);
  const words = wordCounts(dataset.corpus).result;
  if (known?.previewer.pool === pool && known.previewer.words === words) return known.previewer;
  const previewer = new Previewer(pool, words);
  previewers.set(dataset, { key, previewer });
  return previewer;
}

/** A selection that rested on its own preview would shrink each time it was worked out. */
export function checkNotCircular({ filter }: SelectionSpec): void {
  if (/\bis\s*[:=]\s*"?(selected|tied)\b/i.test(filter))
    throw new UserError(
      'A selection cannot be limited by its own preview. Save it, and limit the next by in:NAME.',
    );
}

async function savedOverlaps(dataset: Dataset, { kept }: Selection, job: Job): Promise<SavedOverlap[]> {
  const overlaps: SavedOverlap[] = [];
  // Saved selections are found by ids, and the preview does not wait for those.
  for (const name of dataset.contentIfReady ? savedSelectionNames(dataset.workbench.project) : []) {
    const saved = await savedSelection(dataset, name, job).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      overlaps.push({ name, description: error.message });
    });
    if (saved?.present)
      overlaps.push({ name, description: saved.description, overlap: overlapOf(kept, saved.kept) });
  }
  return overlaps;
}

/** The Select tab's preview. What is slow to find is kept, so that moving the ratio or α answers at once. */
export async function livePreview(
  dataset: Dataset,
  spec: SelectionSpec,
  job: Job,
): Promise<SelectionPreview & { saved: SavedOverlap[] }> {
  const previewer = await previewerFor(dataset, spec, job);
  const { selection } = previewer.select(spec);
  previewed.set(dataset, { selected: () => selection.kept, tied: () => tiedRows(selection) });
  return { ...previewer.preview(spec), saved: await savedOverlaps(dataset, selection, job) };
}

export function forgetPreview(dataset: Dataset): void {
  previewers.delete(dataset);
}
