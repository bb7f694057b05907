import { existsSync, realpathSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { portablePath } from '../../corpus/identity';
import { fileAt, type ImageFile } from '../../corpus/images/places';
import { addTallies } from '../../domain/continuations';
import { stepSeparator } from '../../domain/step-splitting';
import { imageFields } from '../../formats/fields';
import type { JsonRecord } from '../../formats/format';
import { promptText } from '../../sampler/prompt';
import type { OutputRow } from './job-files';
import type { QuestionRow } from './question-file';
import type { LabelledRollout, Labelling } from './question-labelling';

const replacedFields = [...imageFields, 'solution', 'problem'];

/** An id or a source goes along. A number too large for JavaScript to keep exactly does not. */
function carriedFields(record: JsonRecord): JsonRecord {
  const isPlain = (value: unknown): boolean =>
    typeof value === 'number' ? Math.abs(value) <= Number.MAX_SAFE_INTEGER : !(value instanceof Object);
  return Object.fromEntries(
    Object.entries(record).filter(([field, value]) => isPlain(value) && !replacedFields.includes(field)),
  );
}

/** `image` stays as the user wrote it. Where that does not lead from the output to the file, `image_path` does. */
function imageColumns(paths: string[], files: ImageFile[], out: string): JsonRecord {
  const oneOrAll = (list: string[]): unknown => (list.length === 1 ? list[0] : list);
  if (paths.length === 0) return {};
  const folder = realpathSync(dirname(out));
  const leads = (path: string, at: number): boolean =>
    fileAt(resolve(folder, path))?.location === files[at].location;
  const needed = !paths.every(leads) && files.every(({ location }) => existsSync(location));
  return {
    image: oneOrAll(paths),
    ...(needed && {
      image_path: oneOrAll(files.map(({ location }) => portablePath(relative(folder, location)))),
    }),
  };
}

/** A row of VisualPRM400K's raw format, with what the job needs to know it again. */
export function outputRow(
  { question, record }: QuestionRow,
  { key, steps, tallies, cutOff }: LabelledRollout,
  imageFiles: ImageFile[],
  out: string,
  { policy, options }: Labelling,
): OutputRow & JsonRecord {
  const sum = tallies.reduce(addTallies);
  return {
    ...carriedFields(record),
    ...imageColumns(question.images, imageFiles, out),
    question: promptText(question, policy.options.instruction),
    question_orig: question.question,
    answer: question.answer,
    response: question.response ?? steps.join(stepSeparator),
    steps_with_score: tallies.map(({ correct, total }, step) => ({
      step: steps[step],
      score: total === 0 ? 0 : correct / total,
      num_mc_correct: correct,
      num_mc_total: total,
    })),
    num_mc_sequences: options.continuations,
    policy_model: question.steps ? question.policyModel : policy.traits.model,
    mc_job: { rollout: key, cut_off: sum.cutOff, unreadable: sum.unreadable, solution_cut_off: cutOff },
  };
}
