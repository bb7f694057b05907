import * as vscode from 'vscode';
import { normaliseEndpoint } from '../domain/endpoint';
import { codeOf, messageOf, UserError } from '../domain/errors';
import { servedName } from '../domain/model-reference';
import type { ServerOptions } from '../domain/sampling-options';
import { answered } from './feedback';
import type { Host } from './host';
import { readSettings } from './settings';
import { showInputBox, showQuickPick } from './prompts';

/** A key is filed under its endpoint, so that no change of settings can send it elsewhere. */
function secretName(endpoint: string): string {
  return `serverKey ${endpoint}`;
}

/** Gives one address, or with `several` all that were typed. */
async function askEndpoints(
  title: string,
  prompt: string,
  value: string,
  several = false,
): Promise<string[]> {
  const parse = (typed: string): string[] =>
    (several && typed.trim() ? typed.split(/[\s,]+/).filter(Boolean) : [typed]).map(normaliseEndpoint);
  const text = await showInputBox({
    title,
    prompt: `${prompt} Questions and images are sent there.`,
    placeHolder: 'http://localhost:8000/v1',
    value,
    validateInput(typed) {
      try {
        return void parse(typed);
      } catch (error) {
        return messageOf(error);
      }
    },
  });
  return parse(answered(text));
}

async function askEndpoint(title: string): Promise<string> {
  const prompt = 'The address of an OpenAI-compatible server: vLLM, SGLang or llama.cpp.';
  return (await askEndpoints(title, prompt, readSettings()['sampling.endpoint']))[0];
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

/** Asks for the server's key if it wants one. */
async function modelsAt(host: Host, endpoint: string): Promise<string[]> {
  const list = (key?: string): Promise<string[]> =>
    host.engine.run('Asking the server for its models', 'sampling.models', { endpoint, key });
  const models = await list(await host.context.secrets.get(secretName(endpoint))).catch(
    async (error: unknown) => {
      if (codeOf(error) !== 'needs-server-key') throw error;
      return list(await askKey(host, endpoint));
    },
  );
  if (models.length === 0) throw new UserError(`${endpoint} lists no model. Load one there first.`);
  return models;
}

export async function chooseServer(host: Host): Promise<void> {
  const endpoint = await askEndpoint('Choose Policy Server');
  const model = answered(await showQuickPick(await modelsAt(host, endpoint), { title: 'Policy Model' }));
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

export function withKeys(
  { context }: Host,
  endpoints: string[],
): Promise<{ endpoint: string; key?: string }[]> {
  return Promise.all(
    endpoints
      .map(normaliseEndpoint)
      .map(async (endpoint) => ({ endpoint, key: await context.secrets.get(secretName(endpoint)) })),
  );
}

/** Asks for the servers that are to score, and for one of their models. */
export async function askScoringServers(host: Host): Promise<{ name: string; endpoints: string[] }> {
  const { model, modelServers } = readSettings();
  const endpoints = await askEndpoints(
    'Score Through a Server',
    'The address of a vLLM or SGLang server, or of several that run the same model, with spaces between.',
    new Map(Object.entries(modelServers)).get(servedName(model) ?? '')?.join(' ') ?? '',
    true,
  );
  const offered: string[][] = [];
  for (const endpoint of endpoints) offered.push(await modelsAt(host, endpoint));
  const names = offered.reduce((common, own) => common.filter((name) => own.includes(name)));
  if (names.length === 0) throw new UserError('These servers have no model in common.');
  const name =
    names.length === 1 ? names[0] : answered(await showQuickPick(names, { title: 'Model on the Server' }));
  return { name, endpoints };
}
