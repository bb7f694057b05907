import { mapFields, surveyFields } from '../../app/formats/mapping';
import type { formatsCalls } from '../../protocol/calls/formats';
import type { EngineFeature } from '../feature';

export const formatsFeature: EngineFeature<typeof formatsCalls> = {
  handlers: {
    'fields.survey': (_, { workbench, live, job }) => surveyFields(workbench, live.paths, job),
    async 'fields.map'(map, { workbench, live, job }) {
      const outcome = await mapFields(workbench, live.paths, map, job);
      live.reload();
      return outcome;
    },
  },
};
