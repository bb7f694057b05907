import { disagreementOf } from '../../domain/disagreement';
import type { Job } from '../../domain/job';
import type { HeatMap } from '../../protocol/calls/scoring';
import type { Dataset } from '../dataset';
import { countRows, modelColumns, scoreStates } from '../model-scores';
import { chosenScoreSet } from '../score-choice';

/** Zero has a column of its own, since it alone is MC's negative. The others are eighths. */
const mcBins = 8;
const modelBins = 10;
/** Filters forgive this much rounding, and a cell must hold what its filter finds. */
const slack = 1e-9;

function mcBand(bin: number): { label: string; filter: string } {
  if (bin === 0) return { label: '0', filter: 'mc=0' };
  return { label: `≤${2 * bin}/16`, filter: `mc>${2 * bin - 2}/16 mc<=${2 * bin}/16` };
}

/** Counts the steps that have both a measured MC score and a score of the chosen set. */
export async function heatMap(dataset: Dataset, job: Job): Promise<HeatMap | undefined> {
  const set = chosenScoreSet(dataset);
  if (!set) return undefined;
  const { corpus, options } = dataset;
  const columns = await modelColumns(dataset, set.key, job);
  const { score } = columns;
  const counts = new Uint32Array((mcBins + 1) * modelBins);
  const disagreements = { 'mc-positive': 0, 'mc-zero': 0 };
  let steps = 0;
  for (let step = 0; step < score.length; step++) {
    const model = score[step];
    const mc = model >= 0 ? corpus.measuredMc(step) : NaN;
    if (!(mc >= 0 && mc <= 1)) continue;
    const bin = Math.min(modelBins - 1, Math.floor((model + slack) * modelBins));
    counts[Math.ceil((mc - slack) * mcBins) * modelBins + bin]++;
    const direction = disagreementOf(mc, model, options.threshold);
    if (direction) disagreements[direction]++;
    steps++;
  }
  return {
    set,
    scored: countRows(columns, scoreStates.scored),
    failed: countRows(columns, scoreStates.failed),
    stale: countRows(columns, scoreStates.stale),
    steps,
    disagreements,
    cells: Array.from(counts, (count, at) => {
      const mc = mcBand(Math.floor(at / modelBins));
      const [low, high] = [0, 1].map((edge) => ((at % modelBins) + edge) / modelBins);
      const filter = `${mc.filter} model>=${low}${high < 1 ? ` model<${high}` : ''}`;
      return { mc: mc.label, low, high, count, filter };
    }),
  };
}
