import * as vscode from 'vscode';
import { codeOf, messageOf } from '../domain/errors';
import { knownModels } from '../domain/known-models';
import { servedName, servedReference } from '../domain/model-reference';
import { describeDownload } from '../domain/scoring-report';
import type { DownloadOffer, ModelChoice, ModelSummary } from '../protocol/calls/scoring';
import { answered } from './feedback';
import { askFiles, askFolder } from './file-dialogs';
import type { Host } from './host';
import { askScoringServers, withKeys } from './model-server';
import { readSettings } from './settings';
import { showInputBox, showQuickPick } from './prompts';

interface Item<Answer> extends vscode.QuickPickItem {
  ask?: () => Promise<Answer>;
}

async function pick<Answer>(title: string, items: Item<Answer>[]): Promise<Answer> {
  const item = answered(await showQuickPick(items, { title, matchOnDescription: true }));
  return answered(await item.ask?.());
}

const separator = (label: string): vscode.QuickPickItem => ({
  label,
  kind: vscode.QuickPickItemKind.Separator,
});

/** The two ways to name a model that is not in a list. */
function ownModelItems(description: string): Required<Pick<Item<string>, 'label' | 'description' | 'ask'>>[] {
  const prompt = 'A hub id such as owner/name, or the path of a checkpoint folder';
  return [
    {
      label: '$(folder) Checkpoint folder…',
      description,
      ask: () => askFolder('Choose the checkpoint folder'),
    },
    {
      label: '$(edit) Hub id or path…',
      description: '',
      ask: async () => answered((await showInputBox({ prompt }))?.trim() || undefined),
    },
  ];
}

export function pickModel(host: Host): Promise<ModelChoice> {
  const choiceOf = (model: string, protocol = ''): ModelChoice => ({ model, protocol, baseModel: '' });
  const known = (baselines: boolean): Item<ModelChoice>[] =>
    knownModels
      .filter(({ baselineProtocol }) => Boolean(baselineProtocol) === baselines)
      .map(({ id, description, baselineProtocol }) => ({
        label: id,
        description,
        ask: () => Promise.resolve(choiceOf(id, baselineProtocol)),
      }));
  return pick('Choose Model', [
    ...ownModelItems('a whole model or a LoRA adapter').map((item) => ({
      ...item,
      ask: async () => choiceOf(await item.ask()),
    })),
    {
      label: '$(server) Server…',
      description: 'any model that vLLM or SGLang runs',
      async ask() {
        const { name, endpoints } = await askScoringServers(host);
        // A server that was started with the Model tab's line has the same model, and needs the same protocol.
        const { model, protocol } = readSettings();
        const kept = model && name.endsWith(servedName(model) ?? model) ? protocol : '';
        return { ...choiceOf(servedReference(name), kept), servers: await withKeys(host, endpoints) };
      },
    },
    separator('Small starter'),
    ...known(true),
    separator('PRMs on the hub'),
    ...known(false),
  ]);
}

/** The model in the settings, with its servers' keys. Undefined where there is none, or its servers are unknown here. */
export async function currentModel(host: Host): Promise<ModelChoice | undefined> {
  const { model, protocol, baseModel, modelServers } = readSettings();
  const name = servedName(model);
  if (name === undefined) return model ? { model, protocol, baseModel } : undefined;
  const endpoints = new Map(Object.entries(modelServers)).get(name);
  return endpoints && { model, protocol, baseModel, servers: await withKeys(host, endpoints) };
}

export async function pickProtocol({ engine }: Host): Promise<string> {
  const protocols = await engine.call('model.protocols', {});
  return pick('Choose Protocol', [
    { label: '$(search) Detect from the model', ask: () => Promise.resolve('') },
    {
      label: '$(file) Protocol file…',
      ask: async () => (await askFiles('Choose the protocol file', false))[0],
    },
    separator('Built in'),
    ...protocols.map(({ name, title }) => ({
      label: name,
      description: title,
      ask: () => Promise.resolve(name),
    })),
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

/** Where an adapter's base cannot be found, the user is asked for it. */
async function withBase(host: Host, choice: ModelChoice): Promise<ModelChoice> {
  try {
    await confirmModelDownload(host, choice);
    return choice;
  } catch (error) {
    if (codeOf(error) !== 'needs-base-model') throw error;
    answered(
      await vscode.window.showWarningMessage(
        "Which model is the adapter's base?",
        { modal: true, detail: messageOf(error) },
        'Choose Base…',
      ),
    );
    const baseModel = await pick('Base Model', ownModelItems('with config.json and safetensors weights'));
    return withBase(host, { ...choice, baseModel });
  }
}

/** The settings change only once the model has opened under that protocol. */
export async function adoptModel(
  host: Host,
  picked: ModelChoice,
): Promise<{ choice: ModelChoice; summary: ModelSummary }> {
  const choice = await withBase(host, picked);
  const summary = await host.engine.run(servedName(choice.model) ?? choice.model, 'model.open', choice);
  const settings = vscode.workspace.getConfiguration('prmLens');
  if (choice.servers) {
    const own = { [servedName(choice.model) ?? '']: choice.servers.map(({ endpoint }) => endpoint) };
    await settings.update('modelServers', { ...readSettings().modelServers, ...own }, true);
  }
  const global = !vscode.workspace.workspaceFolders;
  for (const name of ['model', 'protocol', 'baseModel'] as const) {
    if (readSettings()[name] !== choice[name]) await settings.update(name, choice[name], global);
  }
  return { choice, summary };
}
