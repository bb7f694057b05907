import { randomBytes } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fileLabel } from '../../corpus/source-files';
import { UserError } from '../../domain/errors';
import { assignSplits, markDev, markGold } from '../../domain/evalset/assignment';
import { defaultGuideline } from '../../domain/evalset/default-guideline';
import { drawBalanced } from '../../domain/evalset/drawing';
import { checkOptions, type PlanOptions } from '../../domain/evalset/options';
import { rowsOf, type Plan, type Sampling } from '../../domain/evalset/plan';
import type { PlannedSet } from '../../domain/evalset/reports';
import type { Job } from '../../domain/job';
import { groupBy } from '../../domain/lists';
import { seededRandom, type Random } from '../../domain/random';
import { datasetName, plural } from '../../domain/wording';
import { writeAtomically } from '../../platform/atomic-file';
import type { Project } from '../../store/project';
import type { Dataset } from '../dataset';
import { backUpSet } from './backup';
import { rolloutsPath } from './eval-set';
import { FrozenCopy, loadQuestion, type LoadedQuestion } from './frozen-copy';
import { blindLine } from './frozen-file';
import { LeakFinder } from './leaks';
import { summarisePlan } from './plan-summary';
import { goldPoolOf, poolOf } from './pool';
import { planFiles } from './publishing';
import { layout, setFolders, setsFolder, writeStored } from './set-folder';

export interface PlanInputs {
  dataset: Dataset;
  /** The training corpus, whose questions are kept out of the set. */
  against?: Dataset;
  /** Labelled rollouts to take the gold items from. Without it, they are drawn rollouts that the lead answers. */
  goldFrom?: Dataset;
  guideline?: string;
}

export function checkNewSet(project: Project, options: PlanOptions): void {
  checkOptions(options);
  if (setFolders(project).some((folder) => basename(folder).toLowerCase() === options.name.toLowerCase()))
    throw new UserError(`This project already has an eval set named ${options.name}. Choose another name.`);
}

/** A question's rows in each file, with that file's pictures, or the cause where one is missing. */
async function loadEachFile(
  dataset: Dataset,
  rows: number[],
): Promise<[number[], LoadedQuestion][] | string> {
  const parts: [number[], LoadedQuestion][] = [];
  for (const part of groupBy(rows, (row) => dataset.corpus.fileOf(row)).values()) {
    const loaded = await loadQuestion(dataset, part[0]);
    if (typeof loaded === 'string') return loaded;
    parts.push([part, loaded]);
  }
  return parts;
}

async function drawSample(
  { dataset, against }: PlanInputs,
  options: PlanOptions,
  { copy, random, job }: { copy: FrozenCopy; random: Random; job: Job },
): Promise<Sampling> {
  const pool = await poolOf(dataset, options, job);
  const finder = against && new LeakFinder(against, job);
  // A set that is drawn from the training corpus is kept out of later selections instead.
  const own = new Set(dataset.inputs.map((path) => realpathSync(path)));
  const ownFiles = new Set(against?.corpus.files.filter(({ path }) => own.has(realpathSync(path))));
  const isOwn = (row: number): boolean => !!against && ownFiles.has(against.corpus.fileOf(row));
  const missing: string[] = [];
  const drawnFrom = new Set<number>();
  let replaced = 0;
  await drawBalanced(pool, options.size, random, async (rows) => {
    job.signal.throwIfAborted();
    job.report({ stage: 'Drawing', done: copy.planned.length, total: options.size });
    const parts = await loadEachFile(dataset, rows);
    if (typeof parts === 'string') return void missing.push(parts);
    let alike: number[] = [];
    for (const [, loaded] of parts) alike = alike.concat((await finder?.rowsLike(loaded)) ?? []);
    if (alike.every(isOwn)) {
      for (const row of alike) drawnFrom.add(row);
      return parts.flatMap((part) => copy.add(dataset, ...part)).map(pool.stratumOf);
    }
    replaced++;
    return [];
  }).finally(() => finder?.close());
  if (copy.planned.length === 0) {
    const causes = [
      replaced > 0 && `${plural(replaced, 'question is', 'questions are')} in the training corpus.`,
      missing.length > 0 &&
        `${plural(missing.length, 'question lacks', 'questions lack')} an image, and annotators need the images. ${missing[0]} Say which folder holds them.`,
    ];
    throw new UserError(
      ['No question could be drawn.', ...causes.filter(Boolean)].join(' '),
      missing.length > 0 ? 'needs-images' : undefined,
    );
  }
  return {
    files: dataset.corpus.files.map((file) => ({ name: basename(fileLabel(file)), bytes: file.size })),
    ...{ rollouts: pool.rollouts, questions: pool.questions, withoutImages: missing.length },
    leakCheck: finder && {
      ...{ against: datasetName(finder.dataset.paths), rollouts: finder.dataset.corpus.rowCount },
      ...{ replaced, drawnFrom: drawnFrom.size, unchecked: finder.leaks.unchecked },
    },
  };
}

async function drawGold(
  gold: Dataset,
  count: number,
  { copy, random, job }: { copy: FrozenCopy; random: Random; job: Job },
): Promise<void> {
  const pool = await goldPoolOf(gold, job);
  const before = copy.planned.length;
  await drawBalanced(pool, count, random, async (rows) => {
    const parts = await loadEachFile(gold, rows);
    return typeof parts === 'string'
      ? []
      : parts.flatMap((part) => copy.add(gold, ...part, true)).map(pool.stratumOf);
  });
  const found = copy.planned.length - before;
  if (found >= count) return;
  throw new UserError(
    `${datasetName(gold.paths)} cannot give ${plural(count, 'gold item')}. It has ${plural(found, 'rollout')} with step labels, with its images, and outside the sample.`,
  );
}

async function writeSet(folder: string, plan: Plan, copy: FrozenCopy): Promise<void> {
  await writeAtomically(rolloutsPath({ folder, plan }), copy.lines().join(''));
  await writeAtomically(join(folder, layout.guideline), plan.guidelines[0].text);
  await writeStored(join(folder, layout.questions), { questions: copy.questions });
  for (const annotator of plan.options.annotators) {
    const lines = rowsOf(plan, annotator).map((row) => blindLine(copy.rollouts[row]));
    await writeAtomically(join(folder, layout.assignment(annotator)), lines.join(''));
  }
  for (const [name, content] of planFiles(plan)) await writeStored(join(folder, name), content);
}

/** Draws a new set into the project. A failure or a cancellation leaves nothing behind. */
export async function planSet(inputs: PlanInputs, options: PlanOptions, job: Job): Promise<PlannedSet> {
  const { workbench } = inputs.dataset;
  checkNewSet(workbench.project, options);
  const set = { id: randomBytes(6).toString('hex'), name: options.name };
  const draft = join(setsFolder(workbench.project), `.${set.id}`);
  await mkdir(draft, { recursive: true });
  try {
    const drawing = { copy: new FrozenCopy(draft), random: seededRandom(options.seed), job };
    const { planned: rollouts } = drawing.copy;
    const sampling = await drawSample(inputs, options, drawing);
    if (inputs.goldFrom) await drawGold(inputs.goldFrom, options.gold, drawing);
    else markGold(rollouts, options.gold);
    markDev(rollouts, options.dev);
    const splits = assignSplits(rollouts, options, drawing.random);
    const idle = options.annotators.find((name) => !splits.some(({ annotator }) => annotator === name));
    if (idle) throw new UserError(`${idle} would get nothing to label. Draw more, or raise the overlap.`);
    const guidelines = [{ version: 1, text: inputs.guideline ?? defaultGuideline }];
    const plan = { set, options, sampling, guidelines, splits, rollouts };
    await writeSet(draft, plan, drawing.copy);
    const folder = join(setsFolder(workbench.project), set.name);
    await rename(draft, folder);
    backUpSet({ folder, set });
    workbench.notify('evalset');
    return {
      ...summarisePlan(plan),
      name: set.name,
      path: rolloutsPath({ folder, plan }),
    };
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
