import { z } from 'zod';
import { UserError } from '../domain/errors';
import type { Job } from '../domain/job';
import { applyProxySettings } from '../platform/proxy-settings';
import { calls, type CallName } from '../protocol/api';
import type { Call } from '../protocol/call';
import type { workspaceCalls } from '../protocol/calls/workspace';
import type { Request } from '../protocol/channel';
import type { CallContext, EngineFeature } from './feature';
import { browseFeature } from './handlers/browse';
import { evalsetFeature } from './handlers/evalset';
import { evaluationFeature } from './handlers/evaluation';
import { formatsFeature } from './handlers/formats';
import { labelsFeature } from './handlers/labels';
import { reviewFeature } from './handlers/review';
import { samplingFeature } from './handlers/sampling';
import { scoringFeature } from './handlers/scoring';
import { selectFeature } from './handlers/select';
import type { Session } from './session';
import { sideBarTree } from './side-bar-tree';

const features = [
  browseFeature,
  labelsFeature,
  selectFeature,
  scoringFeature,
  reviewFeature,
  evaluationFeature,
  evalsetFeature,
  samplingFeature,
  formatsFeature,
];

const workspaceHandlers: EngineFeature<typeof workspaceCalls>['handlers'] = {
  'workspace.configure': (settings, { session }) => session.changeSettings(settings),
  'workspace.chooseCorrectionRule': (rule, { session }) => session.chooseSettings(rule),
  'workspace.configureProxy': (settings) => applyProxySettings(settings),
  'workspace.tree': (_, { session }) => sideBarTree(session, features),
  'workspace.forget'({ paths }, { session, workbench }) {
    session.memory.update(paths, { opened: 0 });
    workbench.notify('editors');
  },
  'workspace.saveText': ({ out, text }, { session }) => session.saveText(out, text),
  'workspace.close': (_, { session }) => session.close(),
  'editor.open': ({ editor, paths }, { session }) => session.open(editor, paths),
  'editor.close': ({ editor }, { session }) => session.closeEditor(editor),
  'editor.addImageFolder': ({ folder }, { session, live }) =>
    session.configure(live, { imageFolders: [...new Set([folder, ...live.options.imageFolders])] }),
};

type Handler = (params: unknown, context: CallContext) => unknown;
const handlers = Object.assign(
  {},
  workspaceHandlers,
  ...features.map((feature) => feature.handlers),
) as Record<string, Handler>;

/** Checks who is asking and what they sent, then runs the call. */
export async function dispatch(
  session: Session,
  { name, params, editor, fromView }: Request,
  job: Job,
): Promise<unknown> {
  const context: CallContext = {
    session,
    workbench: session.workbench,
    job,
    editor: editor ?? '',
    get live() {
      const live = session.editors.get(editor ?? '');
      if (live) return live;
      // Closing a tab is a way to cancel what still needs it.
      if (editor !== undefined) throw new DOMException('The data set was closed', 'AbortError');
      throw new UserError('Open a data set first.');
    },
    dataset: () => context.live.ready(job.signal),
    snapshot: async () => context.live.current ?? context.live.settled(job.signal),
  };
  const declared: Call | undefined = Object.hasOwn(calls, name) ? calls[name as CallName] : undefined;
  if (!declared || (fromView && declared.reach === 'host')) throw new Error(`There is no call "${name}".`);
  const checkBlind = (): void => {
    if (fromView && declared.reach === 'view' && context.live.options.blind)
      throw new UserError('This is hidden in blind mode.');
  };
  checkBlind();
  const parsed = declared.params.safeParse(params);
  if (!parsed.success) throw new UserError(z.prettifyError(parsed.error));
  const result = await handlers[name](parsed.data, context);
  // Blind mode may have begun while the call ran.
  checkBlind();
  return result;
}
