import { hash } from 'node:crypto';
import { questionKey } from '../../corpus/identity';
import { ImageFinder } from '../../corpus/images/image-finder';
import type { SourceFile } from '../../corpus/source-file';
import { findSourceFiles, placeIn } from '../../corpus/source-files';
import { UserError } from '../../domain/errors';
import type { Job } from '../../domain/job';
import { formatBytes } from '../../domain/wording';
import type { JsonRecord } from '../../formats/format';
import { limits } from '../../formats/limits';
import { parseRecord } from '../../formats/line';
import { readQuestions, type Question } from '../../formats/questions';
import { fileLines } from '../file-lines';

export interface QuestionRow {
  /** By content, so that a job resumes after rows were added, removed or moved. */
  key: string;
  question: Question;
  record: JsonRecord;
  file: SourceFile;
  /** "Line 7 of a.jsonl". */
  place: string;
}

export interface QuestionFile {
  inputs: string[];
  images: ImageFinder;
  /** Reads the rows afresh each time. `onBadRow` gets a sentence for each that is passed over. */
  rows: (onBadRow?: (problem: string) => void) => AsyncGenerator<QuestionRow>;
}

export async function openQuestions(
  path: string,
  { maxSteps, imageFolders }: { maxSteps: number; imageFolders: string[] },
  job: Job,
): Promise<QuestionFile> {
  const files = await findSourceFiles([path], job);

  async function* rows(onBadRow?: (problem: string) => void): AsyncGenerator<QuestionRow> {
    const seen = new Map<string, number>();
    for (const file of files) {
      for await (const { line, bytes } of fileLines(file.linesPath, job.signal)) {
        const place = placeIn(file, line);
        try {
          if (!bytes) throw new UserError(`it is longer than the limit of ${formatBytes(limits.lineBytes)}`);
          const record = parseRecord(bytes);
          for (const question of readQuestions(record, maxSteps)) {
            const content = [questionKey(question), question.prompt, question.answer, question.steps];
            const digest = hash('sha256', JSON.stringify(content)).slice(0, 24);
            const earlier = seen.get(digest) ?? 0;
            seen.set(digest, earlier + 1);
            yield { key: earlier === 0 ? digest : `${digest}+${earlier}`, question, record, file, place };
          }
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
          onBadRow?.(`${place} is skipped, because ${error.message}.`);
        }
      }
    }
  }

  let imagePaths: Promise<string> | undefined;
  async function listImagePaths(): Promise<string> {
    const paths = new Set<string>();
    for await (const { question } of rows()) question.images.forEach((image) => paths.add(image));
    return [...paths].join('\n');
  }
  return {
    inputs: files.map((file) => file.path),
    images: new ImageFinder(imageFolders, () => (imagePaths ??= listImagePaths())),
    rows,
  };
}
