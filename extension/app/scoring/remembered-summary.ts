import { readFile } from 'node:fs/promises';
import { writeAtomically } from '../../platform/atomic-file';
import { cachePath } from '../../platform/folders';
import type { ModelChoice, ModelSummary } from '../../protocol/calls/scoring';
import { digestOf } from '../../scorer/checkpoint/fingerprint';

function pathOf(root: string, { model, protocol, baseModel }: ModelChoice): string {
  return cachePath('models', 'summaries', `${digestOf([root, model, protocol, baseModel])}.json`);
}

/** Opening a model can mean gigabytes or a server, so after a reload the Model tab shows what was last found. */
export function rememberSummary(root: string, choice: ModelChoice, summary: ModelSummary): Promise<void> {
  return writeAtomically(pathOf(root, choice), JSON.stringify(summary));
}

export function rememberedSummary(root: string, choice: ModelChoice): Promise<ModelSummary | undefined> {
  return readFile(pathOf(root, choice), 'utf8').then(
    (text) => JSON.parse(text) as ModelSummary,
    () => undefined,
  );
}
