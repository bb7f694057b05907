import * as vscode from 'vscode';
import { knownModels } from '../domain/known-models';
import { describeDownload } from '../domain/scoring-report';
import type { DownloadOffer, ModelChoice, ModelSummary } from '../protocol/calls/scoring';
import { answered } from './feedback';
import { askFiles, askFolder } from './file-dialogs';
import type { Host } from './host';
import { readSettings } from './settings';
import { showInputBox, showQuickPick } from './prompts';

interface Choice extends vscode.QuickPickItem {
  ask?: () => Promise<string>;
}

async function pick(title: string, choices: Choice[]): Promise<string> {
  const choice = answered(await showQuickPick(choices, { title, matchOnDescription: true }));
  return choice.ask ? choice.ask() : choice.label;
}

const separator = (label: string): Choice => ({ label, kind: vscode.QuickPickItemKind.Separator });

export function pickModel(): Promise<string> {
  const prompt = 'A hub id such as owner/name, or the path of a checkpoint folder';
  return pick('Choose Model', [
    {
      label: '$(folder) Checkpoint folder…',
      description: 'with config.json and safetensors weights',
      ask: () => askFolder('Choose the checkpoint folder'),
    },
    {
      label: '$(edit) Hub id or path…',
      ask: async () => answered((await showInputBox({ prompt }))?.trim() || undefined),
    },
    separator('On the Hugging Face hub'),
    ...knownModels.map(({ id, description }) => ({ label: id, description })),
  ]);
}

export async function pickProtocol({ engine }: Host): Promise<string> {
  const protocols = await engine.call('model.protocols', {});
  return pick('Choose Protocol', [
    { label: '$(search) Detect from the checkpoint', ask: () => Promise.resolve('') },
    {
      label: '$(file) Protocol file…',
      ask: async () => (await askFiles('Choose the protocol file', false))[0],
    },
    separator('Built in'),
    ...protocols.map(({ name, title }) => ({ label: name, description: title })),
  ]);
}

export async function confirmDownload(what: string, offer: DownloadOffer): Promise<void> {
  answered(
    await vscode.window.showInformationMessage(
      `Download ${what}?`,
      { modal: true, detail: describeDownload(offer) },
      'Download',
    ),
  );
}

/** Nothing is downloaded before the user has seen its size and licence, whoever set the model. */
export async function confirmModelDownload({ engine }: Host, choice: ModelChoice): Promise<void> {
  const offer = await engine.run('Looking for the model', 'model.offer', choice);
  if (offer) await confirmDownload(choice.model, offer);
}

/** The settings change only once the model has opened under that protocol. */
export async function adoptModel(host: Host, choice: ModelChoice): Promise<ModelSummary> {
  await confirmModelDownload(host, choice);
  const summary = await host.engine.run(choice.model, 'model.open', choice);
  const settings = vscode.workspace.getConfiguration('prmLens');
  const global = !vscode.workspace.workspaceFolders;
  for (const name of ['model', 'protocol'] as const) {
    if (readSettings()[name] !== choice[name]) await settings.update(name, choice[name], global);
  }
  return summary;
}
