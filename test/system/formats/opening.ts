import { vi, onTestFinished } from 'vitest';
import { openDataset } from '../../../extension/app/dataset';
import { Workbench } from '../../../extension/app/workbench';
import type { Corpus } from '../../../extension/corpus/corpus';
import { rolloutId } from '../../../extension/corpus/identity';
import { unwatchedJob } from '../../../extension/domain/job';
import { tempFolder } from '../../support/temp';

/** An empty cache for the rest of the running test. */
export function freshCache() {
  const cache = tempFolder();
  vi.stubEnv('PRM_LENS_CACHE', cache);
  onTestFinished(() => void vi.unstubAllEnvs());
  return cache;
}

export const open = (path: string, imageFolders: string[] = [], job = unwatchedJob) =>
  openDataset(new Workbench(tempFolder()), [path], job, { imageFolders });

export const rolloutsIn = (corpus: Corpus) => Array.from(corpus.allRows(), (row) => corpus.read(row));

export const idsIn = (corpus: Corpus) => rolloutsIn(corpus).map((rollout) => rolloutId(rollout));
