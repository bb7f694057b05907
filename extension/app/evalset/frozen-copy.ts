import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { rolloutId } from '../../corpus/identity';
import { loadImage } from '../../corpus/images/image-bytes';
import { fileLabel } from '../../corpus/source-files';
import { wordingOf } from '../../corpus/wordings';
import type { PlannedRollout } from '../../domain/evalset/plan';
import type { Rollout } from '../../domain/rollout';
import { visualProcessBenchRow } from '../../formats/visual-process-bench';
import type { Dataset } from '../dataset';
import type { KnownQuestion } from './known-questions';
import { imageStem, layout } from './set-folder';

export interface LoadedQuestion extends KnownQuestion {
  images: (Required<KnownQuestion['images'][number]> & { frozen: string; bytes: Buffer })[];
}

/** Gives the cause where one of the images cannot be had. */
export async function loadQuestion(dataset: Dataset, row: number): Promise<LoadedQuestion | string> {
  const rollout = dataset.corpus.read(row);
  const images: LoadedQuestion['images'] = [];
  for (const [at, path] of rollout.images.entries()) {
    const found = await dataset.images.find(rollout, at, dataset.corpus.fileOf(row));
    if (!('file' in found)) return `${path}: ${found.cause}`;
    const image = await loadImage(found.file);
    if (!('bytes' in image)) return `${path}: ${image.cause}`;
    const { bytes, mime } = image;
    const sha256 = hash('sha256', bytes);
    const frozen = `${layout.images}/${imageStem(sha256)}.${mime.replace('image/', '').replace('jpeg', 'jpg')}`;
    images.push({ path, size: bytes.length, sha256, file: found.file, frozen, bytes });
  }
  return { question: rollout.question, prompt: rollout.prompt, images };
}

/** A label-free copy of the drawn rollouts and their images, which no later change to the data set can touch. */
export class FrozenCopy {
  readonly planned: PlannedRollout[] = [];
  readonly rollouts: Rollout[] = [];
  readonly questions: KnownQuestion[] = [];
  private readonly ids = new Set<string>();
  private readonly numbers = new Map<string, number>();
  private readonly written = new Set<string>();

  constructor(private readonly folder: string) {
    mkdirSync(join(folder, layout.images), { recursive: true });
  }

  /** Returns the rows that were new. `asGold` takes the rows' own labels as answers, and keeps them out of the set. */
  add(
    dataset: Dataset,
    rows: number[],
    { question, prompt, images }: LoadedQuestion,
    asGold = false,
  ): number[] {
    const { corpus } = dataset;
    // One question under two image paths must not end up in both dev and test.
    const key = [wordingOf(question), ...images.map(({ sha256 }) => sha256)].join();
    if (asGold && this.numbers.has(key)) return [];
    const number = this.numbers.get(key) ?? this.numbers.size;
    this.numbers.set(key, number);
    if (!asGold)
      this.questions.push({
        question,
        prompt,
        images: images.map(({ path, size, sha256 }) => ({ path, size, sha256 })),
      });
    for (const { frozen, bytes } of images) {
      if (!this.written.has(frozen)) writeFileSync(join(this.folder, frozen), bytes);
      this.written.add(frozen);
    }
    return rows.filter((row) => {
      const rollout = { ...corpus.read(row), images: images.map(({ frozen }) => frozen) };
      const id = rolloutId(rollout);
      if (this.ids.has(id)) return false;
      this.ids.add(id);
      this.rollouts.push(rollout);
      this.planned.push({
        ...{ id, question: number, steps: rollout.steps.length },
        ...{ source: corpus.sourceOf(row), policy: rollout.policyModel ?? '' },
        ...{ part: asGold ? 'none' : 'test', gold: asGold },
        answers: asGold ? rollout.steps.map((step) => step.fileLabel ?? null) : undefined,
        origin: { file: basename(fileLabel(corpus.fileOf(row))), line: corpus.columns.line[row] },
      });
      return true;
    });
  }

  lines(): string[] {
    return this.rollouts.map(
      (rollout, row) => `${JSON.stringify(visualProcessBenchRow(rollout, this.planned[row].source))}\n`,
    );
  }
}
