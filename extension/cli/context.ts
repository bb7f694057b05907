import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { openDataset, type Dataset } from '../app/dataset';
import { staleScoreWarnings } from '../app/model-scores';
import { commandLineSettings } from '../app/project-settings';
import { findScoreSet } from '../app/score-choice';
import { Workbench } from '../app/workbench';
import { outputsLeftOut } from '../corpus/data-files';
import { fileLabel, placeIn } from '../corpus/source-files';
import { codeOf, messageOf, UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import { formatCount, plural } from '../domain/wording';
import { findProjectRoot, otherProjectOf } from '../store/project-finder';
import type { CommonOptions } from './options';
import { warn } from './output';
import { terminalJob } from './terminal-job';

export interface CliContext {
  workbench: Workbench;
  job: Job;
  /** Indexes the files, and warns of their bad lines. `scores` is the name or key of the score set to read. */
  open: (paths: string[], scores?: string) => Promise<Dataset>;
}

const warnedLines = 5;

function warnOfBadLines({ corpus }: Dataset): void {
  for (const file of corpus.files) {
    const { badLines, badLineCount } = file;
    for (const { line, cause } of badLines.slice(0, warnedLines))
      warn(`${placeIn(file, line)} was skipped because ${cause}.`);
    if (badLineCount > warnedLines)
      warn(`${formatCount(badLineCount - warnedLines)} more were skipped in ${fileLabel(file)}.`);
  }
}

function warnOfOutputs(paths: string[]): void {
  const names = outputsLeftOut(paths).map((path) => basename(path));
  if (names.length > 0)
    warn(
      `Left out ${plural(names.length, 'output')} of PRM Lens: ${names.slice(0, warnedLines).join(', ')}${names.length > warnedLines ? ', …' : ''}. Name a file to read it.`,
    );
}

function projectRootFor(dataPaths: string[]): string {
  const root = findProjectRoot('.', { dataPaths });
  const other = otherProjectOf(dataPaths, root);
  if (other)
    warn(
      `The data lies in the project ${other}, but labels and scores are those of ${root}. --project changes that.`,
    );
  else if (root !== findProjectRoot('.', {})) warn(`Using the project ${root}, in which the data lies.`);
  return root;
}

/** Runs a command's body with the project open. */
export async function inContext(
  options: CommonOptions,
  body: (context: CliContext) => void | Promise<void>,
): Promise<void> {
  const imageFolders = (options.images ?? []).map((folder) => resolve(folder));
  const missing = imageFolders.find((folder) => !existsSync(folder));
  if (missing) throw new UserError(`--images ${missing} does not exist.`);
  const workbench = new Workbench(options.project ?? projectRootFor(options.dataPaths ?? []));
  workbench.settings = commandLineSettings(workbench.project);
  const job = terminalJob();
  const opened: Dataset[] = [];
  const open = async (paths: string[], scores?: string): Promise<Dataset> => {
    const scoreSet = scores === undefined ? undefined : findScoreSet(workbench, scores).key;
    const dataset = await openDataset(workbench, paths, job, { imageFolders, scoreSet }).catch(
      (error: unknown) => {
        if (codeOf(error) !== 'unknown-format') throw error;
        throw new UserError(`${messageOf(error)} Run "prm-lens map FILE" to map its fields.`);
      },
    );
    warnOfBadLines(dataset);
    warnOfOutputs(paths);
    opened.push(dataset);
    return dataset;
  };
  const warnOfStaleScores = async (): Promise<void> => {
    for (const dataset of opened) (await staleScoreWarnings(dataset, job)).forEach(warn);
  };
  try {
    await body({ workbench, job, open });
    await warnOfStaleScores();
  } catch (error) {
    // Scores that were not used may be why there was nothing to work with.
    if (error instanceof UserError) await warnOfStaleScores();
    throw error;
  } finally {
    workbench.project.close();
  }
}
