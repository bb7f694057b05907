import { assignSplits, markDev, markGold } from '../../domain/evalset/assignment';
import { drawBalanced } from '../../domain/evalset/drawing';
import { groupBy, sumOf } from '../../domain/lists';
import type { PlanOptions } from '../../domain/evalset/options';
import { rowsOf, splitsOf, type Plan, type PlannedRollout } from '../../domain/evalset/plan';
import type { PlanSummary } from '../../domain/evalset/reports';
import type { Job } from '../../domain/job';
import { compareCodePoints } from '../../domain/ordering';
import { seededRandom } from '../../domain/random';
import type { Dataset } from '../dataset';
import { goldPoolOf, poolOf } from './pool';

type Outline = Pick<Plan, 'options' | 'sampling' | 'splits'> & {
  rollouts: Omit<PlannedRollout, 'id' | 'origin'>[];
};

export function summarisePlan(plan: Outline): PlanSummary {
  const { options, sampling } = plan;
  const rollouts = plan.rollouts.filter(({ part }) => part !== 'none');
  const strata = groupBy(rollouts, ({ source, policy }) => (options.balance === 'policy' ? policy : source));
  return {
    asked: options.size,
    rollouts: rollouts.length,
    questions: new Set(rollouts.map(({ question }) => question)).size,
    steps: sumOf(rollouts, ({ steps }) => steps),
    dev: rollouts.filter(({ part }) => part === 'dev').length,
    gold: plan.rollouts.filter(({ gold }) => gold).length,
    strata: [...strata]
      .map(([name, theirs]) => ({ name: name || 'not recorded', rollouts: theirs.length }))
      .sort((a, b) => compareCodePoints(a.name, b.name)),
    shares: options.annotators.map((annotator) => ({
      annotator,
      rollouts: rowsOf(plan, annotator).length,
      steps: sumOf(rowsOf(plan, annotator), (row) => plan.rollouts[row].steps),
      splits: splitsOf(plan, annotator).length,
    })),
    sampling,
  };
}

/** The same draw as a plan makes, from the index alone. Leaks and missing images may change the real one. */
export async function previewPlan(
  dataset: Dataset,
  options: PlanOptions,
  goldFrom: Dataset | undefined,
  job: Job,
): Promise<PlanSummary> {
  const { corpus } = dataset;
  const pool = await poolOf(dataset, options, job);
  const random = seededRandom(options.seed);
  const rollouts: Outline['rollouts'] = [];
  await drawBalanced(pool, options.size, random, (rows, question) =>
    rows.map((row) => {
      const policy = options.balance === 'policy' ? (corpus.read(row).policyModel ?? '') : '';
      const steps = corpus.columns.steps[row];
      rollouts.push({ question, steps, source: corpus.sourceOf(row), policy, part: 'test', gold: false });
      return pool.stratumOf(row);
    }),
  );
  if (goldFrom) {
    await drawBalanced(await goldPoolOf(goldFrom, job), options.gold, random, (rows, question) =>
      rows.map((row) => {
        const steps = goldFrom.corpus.columns.steps[row];
        rollouts.push({
          question: corpus.rowCount + question,
          steps,
          source: '',
          policy: '',
          part: 'none',
          gold: true,
        });
        return 0;
      }),
    );
  } else markGold(rollouts, options.gold);
  markDev(rollouts, options.dev);
  const sampling = { files: [], rollouts: pool.rollouts, questions: pool.questions, withoutImages: 0 };
  return summarisePlan({ options, sampling, rollouts, splits: assignSplits(rollouts, options, random) });
}
