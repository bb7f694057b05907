import { basename, dirname } from 'node:path';
import type { Job } from '../../domain/job';
import type { ScoreImport } from '../../domain/import-report';
import type { ImportPrompt } from '../../protocol/calls/scoring';
import type { Dataset } from '../dataset';
import { ImportQuestion } from './import-question';
import { importScores, type ImportOptions } from './score-import';
import { anyHoldsPlainLines } from './score-reading';

/** Accepting the offered name must not mix two runs whose files have the same name. */
function offeredName({ workbench }: Dataset, path: string): string {
  const taken = workbench.project.scores.sets().map(({ name }) => name);
  const isFree = (name: string): boolean =>
    !taken.some((each) => each === name || each.startsWith(`${name} [`));
  let name = isFree(basename(path)) ? basename(path) : `${basename(dirname(path))}/${basename(path)}`;
  for (let number = 2; !isFree(name); number++) name = `${basename(path)} ${number}`;
  return name;
}

/** What the command line takes as options, the editor asks for when it is needed. */
export async function importOrPrompt(
  dataset: Dataset,
  files: string[],
  options: ImportOptions,
  job: Job,
): Promise<ScoreImport | ImportPrompt> {
  if (options.name === undefined && (await anyHoldsPlainLines(files, job)))
    return { option: 'name', text: offeredName(dataset, files[0]) };
  return importScores(dataset.workbench, files, dataset, options, job).catch((error: unknown) => {
    if (error instanceof ImportQuestion) return { option: error.option, text: error.message };
    throw error;
  });
}
