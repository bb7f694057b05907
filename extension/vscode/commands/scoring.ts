import * as vscode from 'vscode';
import { UserError } from '../../domain/errors';
import { describeScoring, scoringWarnings } from '../../domain/scoring-report';
import type { scoring } from '../../manifest/scoring';
import type { ModelChoice, ModelSummary } from '../../protocol/calls/scoring';
import { answered, plainText, showError } from '../feedback';
import { askFolder } from '../file-dialogs';
import type { Commands, Host } from '../host';
import {
  adoptModel,
  confirmDownload,
  confirmModelDownload,
  currentModel,
  pickModel,
  pickProtocol,
} from '../model-picker';
import { showQuickPick } from '../prompts';
import { scoreSetCommands } from './score-sets';

function announce({ editors }: Host, model: ModelSummary): void {
  const message = plainText(`${model.name} is ready. Protocol: ${model.title}, ${model.reason}.`);
  const actions = { 'Score This Rollout': 'scoreRollout', 'Score All': 'scoreAll' };
  const buttons = editors.active ? (Object.keys(actions) as (keyof typeof actions)[]) : [];
  const show = model.baseline ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  void show(message, ...buttons).then(
    (button) => button && vscode.commands.executeCommand(`prmLens.${actions[button]}`),
  );
}

async function modelToScoreWith(host: Host): Promise<ModelChoice> {
  const choice = await currentModel(host);
  if (!choice) return (await adoptModel(host, await pickModel(host))).choice;
  await confirmModelDownload(host, choice);
  return choice;
}

/** That no GPU could be used is said once for each window. The Model tab keeps saying it. */
let toldOfCpu = false;

async function score(host: Host, scope: 'rollout' | 'list' | 'all', rollout?: string): Promise<void> {
  const editor = await host.editors.require();
  const report = await editor.run('Model', 'scores.run', {
    ...(await modelToScoreWith(host)),
    scope,
    rollout,
  });
  const failure = report.failures.at(0)?.error;
  if (scope === 'rollout' && failure) throw new UserError(failure);
  const warnings = [...(failure ? [failure] : []), ...scoringWarnings(report), ...report.serverWarnings];
  const notes = report.fellBackOnCpu && !toldOfCpu ? ['No GPU could be used. The Model tab says why.'] : [];
  toldOfCpu ||= report.fellBackOnCpu;
  // One rollout's scores show on the rollout itself.
  const sentences = [...(scope === 'rollout' ? [] : [describeScoring(report)]), ...warnings, ...notes];
  if (sentences.length === 0) return;

  const { hasMc, blind } = report;
  const compared = scope !== 'rollout' && hasMc && report.scored + report.earlier > 0;
  const places: Record<string, Parameters<typeof editor.show>[0]> = {
    ...(compared && {
      'Show Disagreements': { tab: 'rollouts', filter: 'disagree:any', sort: 'disagreement' },
    }),
    ...(failure && { 'Show Failures': { tab: 'rollouts', filter: 'is:score-error' } }),
    ...(notes.length > 0 && { 'Show Device': { tab: 'model' } }),
  };
  const show = warnings.length > 0 ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
  void show(plainText(sentences.join(' ')), ...(blind ? [] : Object.keys(places))).then(async (button) => {
    // The tab may have been closed since the job began.
    if (button) await host.editors.open(editor.paths).then((open) => open.show(places[button]), showError);
  });
}

export const scoringCommands: Commands<typeof scoring> = {
  chooseModel: async (host) => announce(host, (await adoptModel(host, await pickModel(host))).summary),
  async chooseProtocol(host) {
    const choice = (await currentModel(host)) ?? (await pickModel(host));
    announce(host, (await adoptModel(host, { ...choice, protocol: await pickProtocol(host) })).summary);
  },
  scoreRollout: (host, id) => score(host, 'rollout', typeof id === 'string' ? id : undefined),
  scoreList: (host) => score(host, 'list'),
  scoreAll: (host) => score(host, 'all'),

  ...scoreSetCommands,

  async fetchCuda({ engine }) {
    const choices = [
      { label: '$(cloud-download) Download…', download: true },
      {
        label: '$(folder) Use a folder…',
        description: 'such as a Python environment with onnxruntime-gpu',
        download: false,
      },
    ];
    const { download } = answered(await showQuickPick(choices, { title: 'CUDA Libraries' }));
    const folder = download ? undefined : await askFolder('Choose the folder with the CUDA libraries');
    if (download) {
      await confirmDownload('the CUDA libraries', await engine.call('cuda.offer', {}));
      await engine.run('CUDA libraries', 'cuda.fetch', {});
    }
    await vscode.workspace.getConfiguration('prmLens').update('cudaFolder', folder, true);
    void vscode.window.showInformationMessage(
      "The next scoring job tries CUDA. It needs NVIDIA's driver 580 or later.",
    );
  },
};
