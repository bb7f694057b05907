import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '../../extension/domain/random';
import { chosenCorpora } from './support/corpus';
import { printTable, scratchFolder, timeCli } from './support/measure';

/** A synthetic search-and-learn file: 500 questions, as MATH-500 has, with eight steps in each candidate. */
function candidateFile(candidates: number) {
  const random = seededRandom(candidates);
  const step =
    'We expand the product and collect the terms in $x$, which leaves $3x + 4 = 19$ to be solved.\n\n';
  const lines = Array.from({ length: 500 }, (_, at) =>
    JSON.stringify({
      problem: `Problem ${at}`,
      answer: '\\frac{1}{2}',
      completions: Array.from(
        { length: candidates },
        () => `${step.repeat(7)}The final answer is: $\\boxed{\\frac{${Math.ceil(9 * random() ** 2)}}{2}}$`,
      ),
      scores: Array.from({ length: candidates }, () => Array.from({ length: 8 }, random)),
    }),
  );
  const path = join(scratchFolder(), 'candidates.jsonl');
  writeFileSync(path, lines.join('\n'));
  return { name: `500 × ${candidates}`, folder: path };
}

const rows = [];
for (const { name, folder } of [candidateFile(16), candidateFile(256), ...(await chosenCorpora('full'))]) {
  const { seconds, peakMb, stdout } = await timeCli(['best-of-n', folder, '--json']);
  rows.push({
    Input: name,
    Candidates: JSON.parse(stdout).candidates,
    'Time (s)': seconds,
    'Peak memory (MB)': peakMb,
  });
}
printTable('prm-lens best-of-n, with no cached index', rows);
