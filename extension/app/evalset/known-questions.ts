import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, parse } from 'node:path';
import { z } from 'zod';
import { questionKey } from '../../corpus/identity';
import { fileAt, type ImageFile } from '../../corpus/images/places';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import type { Rollout } from '../../domain/rollout';
import type { Project } from '../../store/project';
import type { Dataset } from '../dataset';
import { readFrozen } from './frozen-file';
import { ImageFacts } from './images/image-facts';
import { questionGroups, questionIndex, readRows } from './reading';
import { imageStem, layout, readStored, setFolders } from './set-folder';

/** A question to look for in a data set. An image that could not be found has only its path. */
export interface KnownQuestion {
  question: string;
  /** The question as it was sent to the policy, where that differs. */
  prompt?: string;
  images: { path: string; size?: number; sha256?: string; file?: ImageFile }[];
}

const storedQuestions = z.object({
  questions: z.array(
    z.object({
      question: z.string(),
      prompt: z.string().optional(),
      images: z.array(z.object({ path: z.string(), size: z.number(), sha256: z.string() })),
    }),
  ),
});

export async function imageFilesOf(
  dataset: Dataset,
  row: number,
  rollout: Rollout,
): Promise<(ImageFile | undefined)[]> {
  const file = dataset.corpus.fileOf(row);
  const found = await Promise.all(rollout.images.map((_, at) => dataset.images.find(rollout, at, file)));
  return found.map((lookup) => ('file' in lookup ? lookup.file : undefined));
}

/** The questions of any data set, such as a benchmark's file. */
export async function questionsOf(dataset: Dataset, job: Job): Promise<KnownQuestion[]> {
  const facts = new ImageFacts(dataset.paths);
  const groups = questionGroups(dataset.corpus, await questionIndex(dataset, job), dataset.corpus.allRows());
  const firsts = Uint32Array.from(groups, ([row]) => row);
  const questions: KnownQuestion[] = [];
  for await (const [row, rollout] of readRows(dataset.corpus, firsts, 'Hashing images', job)) {
    const images = (await imageFilesOf(dataset, row, rollout)).map(async (file, at) => ({
      path: rollout.images[at],
      size: file?.size,
      sha256: file && (await facts.sha256(file)),
      file,
    }));
    questions.push({ question: rollout.question, prompt: rollout.prompt, images: await Promise.all(images) });
  }
  await facts.close();
  return questions;
}

function filesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** The frozen rollouts have the same questions and pictures, though not the prompts or the original image paths. */
function frozenQuestions(folder: string): KnownQuestion[] {
  const whole = filesIn(folder).filter((path) => path.endsWith(layout.rollouts('')));
  const assigned = filesIn(join(folder, layout.annotators)).filter((path) => path.endsWith('.jsonl'));
  const files = whole.length > 0 ? whole : assigned;
  if (files.length === 0)
    throw new UserError(
      `The eval set in ${folder} has lost ${layout.questions} and its rollouts, so its questions cannot be kept out of training. Restore the folder, or delete it.`,
    );
  const rollouts = files.flatMap((path) => readFrozen(readFileSync(path), path));
  const distinct = new Map(rollouts.map((rollout) => [questionKey(rollout), rollout]));
  return [...distinct.values()].map(({ question, images }) => ({
    question,
    images: images.map((path) => {
      const file = fileAt(join(folder, path));
      return { path, file, size: file?.size, sha256: file && hash('sha256', readFileSync(file.location)) };
    }),
  }));
}

function questionsIn(folder: string): KnownQuestion[] {
  if (!existsSync(join(folder, layout.questions))) return frozenQuestions(folder);
  const paths = new Map(filesIn(join(folder, layout.images)).map((path) => [parse(path).name, path]));
  const { questions } = readStored(storedQuestions, join(folder, layout.questions));
  return questions.map(({ images, ...asked }) => ({
    ...asked,
    images: images.map((image) => {
      const path = paths.get(imageStem(image.sha256));
      return { ...image, file: path === undefined ? undefined : fileAt(path) };
    }),
  }));
}

/** The questions of each eval set that this project planned, or has a pack of. They never change. */
export function evalSetQuestions(project: Project): { name: string; questions: KnownQuestion[] }[] {
  return setFolders(project).map((folder) => ({ name: basename(folder), questions: questionsIn(folder) }));
}
