import { join } from 'node:path';
import type { LiveDataset } from '../../app/browse/live-dataset';
import { openDataset, type Dataset } from '../../app/dataset';
import { acceptMajorities, undoMajorities } from '../../app/evalset/adjudication';
import { revertVotes } from '../../app/evalset/voting';
import { taskAt, taskView, editInTask, stepsToDo } from '../../app/evalset/tasks';
import { isPlanned, setAt } from '../../app/evalset/eval-set';
import { exportSet } from '../../app/evalset/export';
import { listSets, revisionAt, setNodes } from '../../app/evalset/listing';
import { writePacks } from '../../app/evalset/packing';
import { previewPlan } from '../../app/evalset/plan-summary';
import { planSet } from '../../app/evalset/planning';
import { judgeSplit, publishGuideline } from '../../app/evalset/publishing';
import { setReport } from '../../app/evalset/report';
import { backedUpSets, restoreSet } from '../../app/evalset/restoring';
import { importReturns, writeReturn } from '../../app/evalset/returns';
import { layout } from '../../app/evalset/set-folder';
import {
  guidelineRead,
  markGuidelineRead,
  assignmentAt,
  assignmentPath,
  assignmentProgress,
} from '../../app/evalset/assignment';
import { datasetName } from '../../domain/wording';
import type { evalsetCalls, PlanInput } from '../../protocol/calls/evalset';
import type { CallContext, EngineFeature } from '../feature';

/** The files chosen for each editor's form. A webview never names a path to read. */
const chosenInputs = new WeakMap<LiveDataset, Partial<Record<PlanInput, string[]>>>();

function choose({ live, workbench }: CallContext, input: PlanInput, paths?: string[]): void {
  chosenInputs.set(live, { ...chosenInputs.get(live), [input]: paths });
  workbench.notify('evalset');
}

async function openInput(context: CallContext, input: PlanInput): Promise<Dataset | undefined> {
  const { live, workbench, session, job } = context;
  const paths = chosenInputs.get(live)?.[input];
  if (!paths) return undefined;
  if (paths.join() === live.paths.join()) return context.dataset();
  const own = session.memory.get(paths).options?.imageFolders ?? [];
  return openDataset(workbench, paths, job, { imageFolders: own });
}

/** Tells the views, once the change is made. */
async function changing<Result>({ workbench }: CallContext, change: Result): Promise<Awaited<Result>> {
  const result = await change;
  workbench.notify('evalset');
  return result;
}

export const evalsetFeature: EngineFeature<typeof evalsetCalls> = {
  projectNodes: ({ project }) => setNodes(project),
  handlers: {
    'evalset.list': (_, { workbench }) => listSets(workbench.project),
    'evalset.inputs'(_, { live }) {
      const { against, goldFrom } = chosenInputs.get(live) ?? {};
      return { against: against && datasetName(against), goldFrom: goldFrom && datasetName(goldFrom) };
    },
    'evalset.chooseInput': ({ input, paths }, context) => choose(context, input, paths),
    'evalset.dropInput': ({ input }, context) => choose(context, input),
    'evalset.preview': async (options, context) =>
      previewPlan(await context.dataset(), options, await openInput(context, 'goldFrom'), context.job),
    async 'evalset.plan'({ guideline, ...options }, context) {
      const [against, goldFrom] = [await openInput(context, 'against'), await openInput(context, 'goldFrom')];
      const inputs = { dataset: await context.dataset(), against, goldFrom, guideline: `${guideline}\n` };
      return planSet(inputs, options, context.job);
    },

    'evalset.revision': (_, { live }) => revisionAt(live.paths),
    'evalset.report': (_, { live }) => setReport(setAt(live.paths)),
    'evalset.assignment'(_, { live }) {
      const assignment = assignmentAt(live.paths);
      return {
        ...assignmentProgress(assignment),
        packed: !isPlanned(assignment.folder),
        guidelineRead: guidelineRead(assignment),
      };
    },
    'evalset.readGuideline': ({ version }, context) =>
      changing(context, markGuidelineRead(assignmentAt(context.live.paths), version)),
    'evalset.judge': async ({ split, ...verdict }, context) =>
      void (await changing(context, judgeSplit(setAt(context.live.paths), split, verdict))),
    'evalset.acceptMajorities': (_, context) =>
      changing(context, acceptMajorities(setAt(context.live.paths))),
    'evalset.undoMajorities': (_, context) => changing(context, undoMajorities(setAt(context.live.paths))),
    'evalset.publishGuideline': async (_, context) =>
      void (await changing(context, publishGuideline(setAt(context.live.paths)))),

    'evalset.items'({ task }, { live }) {
      const { items, rollouts } = taskAt(live, task);
      return items().map((item) => ({ ...item, id: rollouts[item.row].id }));
    },
    'evalset.todo': ({ task }, { live }) => stepsToDo(taskAt(live, task)),
    'evalset.view': async ({ task, row }, { live, dataset }) =>
      taskView(await dataset(), taskAt(live, task), row),
    'evalset.edit'({ task, rollout, edits }, { live, workbench }) {
      const marks = editInTask(taskAt(live, task), rollout, edits);
      workbench.notify('labels');
      return marks;
    },
    'evalset.revert'({ task, direction }, { live, workbench }) {
      const reverted = revertVotes(taskAt(live, task).voter, direction);
      workbench.notify('labels');
      return reverted;
    },

    // A pack holds nothing that the set does not, so an earlier one is replaced without asking.
    'evalset.writePacks': ({ path, out }, context) =>
      changing(context, writePacks(setAt([path]), { out, force: true }, context.job)),
    async 'evalset.openPack'({ pack }, context) {
      const { openPack } = await import('../../app/evalset/unpacking');
      return assignmentPath(await changing(context, openPack(context.workbench.project, pack, context.job)));
    },
    async 'evalset.writeReturn'({ path, out }) {
      await writeReturn(assignmentAt([path]), out, true);
      return assignmentProgress(assignmentAt([path]));
    },
    'evalset.import': ({ path, files }, context) =>
      changing(context, importReturns(setAt([path]), files, context.job)),
    'evalset.backups': (_, { workbench }) => [...backedUpSets(workbench.project).keys()].sort(),
    'evalset.restore': ({ name }, context) => changing(context, restoreSet(context.workbench.project, name)),
    'evalset.guidelineFile': ({ path }) => join(setAt([path]).folder, layout.guideline),
    'evalset.export': ({ path, ...request }, { job }) => exportSet(setAt([path]), request, job),
  },
};
