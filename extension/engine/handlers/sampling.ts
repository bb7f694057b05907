import { rankQuestion } from '../../app/best-of-n/ranked-question';
import { reportBestOfN } from '../../app/best-of-n/report';
import { remeasuredSteps } from '../../app/sampling/remeasurements';
import type { samplingCalls } from '../../protocol/calls/sampling';
import type { CallContext, EngineFeature } from '../feature';

function referenceOf({ shown }: CallContext['live'], id: string): string {
  return shown.get(id).rollout.answer ?? '';
}

export const samplingFeature: EngineFeature<typeof samplingCalls> = {
  handlers: {
    'bestOfN.report': async (request, { dataset, job }) => reportBestOfN(await dataset(), request, job),
    'bestOfN.question': async (request, { dataset, job }) => rankQuestion(await dataset(), request, job),

    'sampling.models': async (server, { job }) =>
      (await import('../../client/connection')).listModels(server, job.signal),
    'sampling.planGeneration': async (request, { job }) =>
      (await (await import('../../app/sampling/generation-plan')).prepareGeneration(request, job)).plan,
    'sampling.generate': async (request, { job }) =>
      (await import('../../app/sampling/generation')).generateLabels(request, job),
    'sampling.planRemeasuring': async (request, { dataset, job }) => {
      const { prepareRemeasuring } = await import('../../app/sampling/remeasure-plan');
      return (await prepareRemeasuring(await dataset(), request, job)).plan;
    },
    'sampling.remeasure': async (request, { dataset, job }) =>
      (await import('../../app/sampling/remeasuring')).remeasure(await dataset(), request, job),

    'sampling.remeasured': ({ id }, { workbench, live }) =>
      remeasuredSteps(workbench, id, referenceOf(live, id)),
    'sampling.continuations': ({ id, step, policy, start, count }, { workbench, live }) =>
      workbench.project.remeasurements.continuations(
        { rollout: id, step, policy, reference: referenceOf(live, id) },
        start,
        count,
      ),
  },
};
