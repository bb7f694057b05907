import { visibleMarks } from '../../app/browse/rollout-view';
import { attachLabels, planAttaching } from '../../app/labels/attaching';
import { exportBench } from '../../app/labels/bench-export';
import { labelAction } from '../../app/labels/editing';
import { eventLines, importEvents } from '../../app/labels/event-files';
import { visibleQueue } from '../../app/review/queue-progress';
import type { labelsCalls } from '../../protocol/calls/labels';
import { restoreFromBackup } from '../../store/restore';
import type { EngineFeature } from '../feature';
import { datasetKey } from '../view-memory';

export const labelsFeature: EngineFeature<typeof labelsCalls> = {
  handlers: {
    async 'labels.edit'({ rollout, edits, blind }, { session, editor, snapshot }) {
      const dataset = await snapshot();
      const origin = { view: datasetKey(dataset.paths), blind };
      session.labelWriter.save(editor, labelAction(dataset, rollout, edits, origin));
      return visibleMarks(dataset, rollout, blind);
    },
    async 'labels.revert'({ direction, queue }, { workbench, snapshot }) {
      const dataset = await snapshot();
      // Undo stays within the queue or list on screen, so it never changes a label out of sight.
      const view = queue === undefined ? datasetKey(dataset.paths) : visibleQueue(dataset, queue).id;
      const reverted = workbench.project.labels.revert({ annotator: workbench.annotator, view }, direction);
      workbench.notify('labels');
      return reverted;
    },
    'labels.retry': ({ editor }, { session }) => session.labelWriter.retry(editor),
    'labels.planAttaching': async (_, { dataset, job }) => planAttaching(await dataset(), job),
    'labels.attach': async ({ moves }, { dataset, job }) => attachLabels(await dataset(), job, moves),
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
    'labels.importEvents'({ files }, { workbench, session, job }) {
      const open = [...session.editors.values()].flatMap((live) => (live.isWhole && live.current) || []);
      return importEvents(workbench, files, job, open);
    },
    'labels.restore'(_, { workbench }) {
      const { labelsFile } = workbench.project;
      labelsFile.close();
      const restored = restoreFromBackup(labelsFile.path);
      workbench.notify('labels');
      return restored;
    },
  },
};
