import { exportBench } from '../../app/labels/bench-export';
import { editMarks, visibleMarks } from '../../app/labels/editing';
import { eventLines, importEvents } from '../../app/labels/event-files';
import type { labelsCalls } from '../../protocol/calls/labels';
import type { Actor } from '../../store/label-store';
import { restoreFromBackup } from '../../store/restore';
import type { CallContext, EngineFeature } from '../feature';
import { datasetKey } from '../view-memory';

/** Undo stays within the queue or data set on screen, so it never changes a label out of sight. */
function actor({ workbench, live }: CallContext, queue?: string): Actor {
  return { annotator: workbench.annotator, view: queue ?? datasetKey(live.paths) };
}

export const labelsFeature: EngineFeature<typeof labelsCalls> = {
  handlers: {
    'labels.edit'({ rollout, edits, blind, queue }, context) {
      editMarks(context.workbench, rollout, edits, { ...actor(context, queue), blind, queue });
      return visibleMarks(context.workbench, rollout, blind || context.live.options.blind);
    },
    'labels.revert'({ direction, queue }, context) {
      const reverted = context.workbench.project.labels.revert(actor(context, queue), direction);
      context.workbench.notify('labels');
      return reverted;
    },
    'labels.annotators': (_, { workbench }) =>
      [...workbench.project.labels.counts()]
        .filter(([, steps]) => steps > 0)
        .map(([name, steps]) => ({ name, steps }))
        .sort((a, b) => Number(b.name === workbench.annotator) - Number(a.name === workbench.annotator)),
    // The save dialog has already asked before replacing a file.
    'labels.exportBench': async (request, { dataset, job }) =>
      exportBench(await dataset(), { ...request, force: true }, job),
    async 'labels.exportEvents'({ out }, { workbench, session }) {
      const lines = eventLines(workbench);
      await session.saveText(out, lines.join(''));
      return lines.length;
    },
    'labels.importEvents': ({ files }, { workbench, job }) => importEvents(workbench, files, job),
    'labels.restore'(_, { workbench }) {
      const { labelsFile } = workbench.project;
      labelsFile.close();
      const restored = restoreFromBackup(labelsFile.path);
      workbench.notify('labels');
      return restored;
    },
  },
};
