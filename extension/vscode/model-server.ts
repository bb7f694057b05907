import * as vscode from 'vscode';
import { normaliseEndpoint } from '../domain/endpoint';
import { messageOf, UserError } from '../domain/errors';
import type { ServerOptions } from '../domain/sampling-options';
import { answered } from './feedback';
import type { Host } from './host';
import { readSettings } from './settings';
import { showInputBox, showQuickPick } from './prompts';

/** A key is filed under its endpoint, so that no change of settings can send it elsewhere. */
function secretName(endpoint: string): string {
  return `serverKey ${endpoint}`;
}

async function askEndpoint(title: string): Promise<string> {
  const text = await showInputBox({
    title,
    prompt:
      'The address of an OpenAI-compatible server: vLLM, SGLang or llama.cpp. Questions and images are sent there.',
    placeHolder: 'http://localhost:8000/v1',
    value: readSettings()['sampling.endpoint'],
    validateInput(typed) {
      try {
        return void normaliseEndpoint(typed);
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  return normaliseEndpoint(answered(text));
}

async function askKey({ context }: Host, endpoint: string): Promise<string | undefined> {
  const prompt = `The key for ${endpoint}. It is kept in secret storage, and sent nowhere else. Leave it empty to remove it.`;
  const key = answered(await showInputBox({ title: 'Server Key', prompt, password: true })).trim();
  await (key
    ? context.secrets.store(secretName(endpoint), key)
    : context.secrets.delete(secretName(endpoint)));
  return key || undefined;
}

export async function setServerKey(host: Host): Promise<void> {
  const endpoint = await askEndpoint('Set Server Key');
  const key = await askKey(host, endpoint);
  void vscode.window.showInformationMessage(`The key for ${endpoint} is ${key ? 'stored' : 'removed'}.`);
}

export async function chooseServer(host: Host): Promise<void> {
  const endpoint = await askEndpoint('Choose Policy Server');
  const list = (key?: string): Promise<string[]> =>
    host.engine.run('Asking the server for its models', 'sampling.models', { endpoint, key });
  const models = await list(await host.context.secrets.get(secretName(endpoint))).catch(
    async (error: unknown) => {
      if (!/Set Server Key/.test(messageOf(error))) throw error;
      return list(await askKey(host, endpoint));
    },
  );
  if (models.length === 0) throw new UserError(`${endpoint} lists no model. Load one there first.`);
  const model = answered(await showQuickPick(models, { title: 'Policy Model' }));
  const configuration = vscode.workspace.getConfiguration('prmLens.sampling');
  await configuration.update('endpoint', endpoint, vscode.ConfigurationTarget.Global);
  await configuration.update('model', model, vscode.ConfigurationTarget.Global);
}

/** The server in the user's settings, with its key. Where there is none, the user is asked. */
export async function requireServer(host: Host): Promise<ServerOptions> {
  if (!readSettings()['sampling.endpoint'] || !readSettings()['sampling.model']) await chooseServer(host);
  const settings = readSettings();
  const endpoint = normaliseEndpoint(settings['sampling.endpoint']);
  return {
    endpoint,
    key: await host.context.secrets.get(secretName(endpoint)),
    model: settings['sampling.model'],
    temperature: settings['sampling.temperature'],
    maxTokens: settings['sampling.maxTokens'],
    instruction: settings['sampling.instruction'],
    concurrency: settings['sampling.concurrency'],
  };
}
