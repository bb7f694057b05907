import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { checkFormatVersion } from '../../domain/stored-format';
import { parseAs, protocolFile, readJson } from '../checkpoint/checkpoint-files';
import { chatFormatOf, type RenderChat } from './chat-format';
import { inChatFormat, knownProtocols } from './known-protocols';
import { protocolSchema, protocolVersion, type Protocol } from './protocol';

export interface ProtocolChoice {
  protocol: Protocol;
  /** Why this protocol, and where its system prompt comes from. */
  reason: string;
}

type Detected = [protocol: string, reason: string];

/** What is known of a model, from its files or from its server. */
export interface ModelHints {
  /** The hub id or the folder's name. */
  name: string;
  /** The control token that opens an image, if the model reads images. */
  imageOpening?: string;
  /** False for a family that no published protocol was written for, which keeps its own way with images. */
  takesPublishedSizes: boolean;
  /** Where the model's own protocol file would be. */
  protocolFolder?: string;
  /** The tokenizer's `bos_token`. */
  firstToken?: string;
  renderChat?: RenderChat;
  systemPrompt?: () => { text: string; source: string } | undefined;
  hasPrmToken: () => boolean | Promise<boolean>;
  /** Whether each of these, with a space before it, is one token. */
  joinsSpace: (labels: string[]) => boolean | Promise<boolean>;
  /** The protocol that the model's class or code calls for. */
  markedProtocol?: () => Detected | undefined;
}

const fileSchema = z.looseObject({ formatVersion: z.number(), extends: z.string().optional() });

function knownProtocol(name: string): Protocol {
  const protocol = knownProtocols.find((known) => known.name === name);
  if (protocol) return protocol;
  const names = knownProtocols.map((known) => known.name).join(', ');
  throw new UserError(`There is no protocol or protocol file "${name}". The built-in ones are ${names}.`);
}

/** A built-in protocol, with what it takes from the model. */
async function fitted(name: string, model: ModelHints): Promise<Protocol> {
  const protocol = knownProtocol(name);
  if (protocol.baseline) {
    if (!model.renderChat) return protocol;
    const format = await chatFormatOf(model.renderChat);
    const spaced = format.userToAssistant.endsWith(' ') && !format.beforeAnswer;
    return inChatFormat(protocol, format, spaced && (await model.joinsSpace(Object.keys(protocol.labels))));
  }
  if (name === 'token-classifier')
    return { ...protocol, opening: `${model.firstToken ?? ''}${protocol.opening}` };
  if (model.takesPublishedSizes) return protocol;
  const ownSizes = { maxTiles: undefined, minPixels: undefined, maxPixels: undefined, resizeTwice: false };
  return { ...protocol, ...ownSizes, imagesAsShown: true };
}

async function readProtocolFile(
  folder: string,
  name: string,
  model: ModelHints,
): Promise<Protocol | undefined> {
  const file = readJson(folder, name, fileSchema);
  if (!file) return undefined;
  checkFormatVersion(file.formatVersion, protocolVersion, name);
  const { extends: baseName, ...fields } = file;
  const naming = { name: basename(name, '.json'), title: `The protocol in ${name}` };
  // Turns that the file writes itself would not match the labels and the rest of the model's template.
  const writesTurns = 'firstStep' in fields || 'nextStep' in fields;
  const base =
    baseName && (await fitted(baseName, writesTurns ? { ...model, renderChat: undefined } : model));
  return parseAs(protocolSchema, { ...base, ...naming, ...fields }, name);
}

async function detect(model: ModelHints): Promise<Detected> {
  const { name, imageOpening } = model;
  const byName = 'detected from its name';
  const marked = model.markedProtocol?.();
  const isQwen = imageOpening === '<|vision_start|>';
  if (marked && marked[0] !== 'visualprm') return marked;
  if (await model.hasPrmToken()) return [isQwen ? 'bis-qwen' : 'bis', 'detected from its <prm> token'];
  if (isQwen && /VL[-_]?PRM/i.test(name)) return ['qwen-vl-prm', byName];
  if (imageOpening && /DreamPRM/i.test(name)) return ['dreamprm', byName];
  if (imageOpening && /VisualPRM/i.test(name)) return ['visualprm', byName];
  return marked ?? ['judge', 'because nothing marks this model as a PRM (if it is one, choose its protocol)'];
}

/** `requested` is a built-in protocol's name or the path of a protocol file. */
export async function chooseProtocol(model: ModelHints, requested?: string): Promise<ProtocolChoice> {
  const isFile = requested && !knownProtocols.some(({ name }) => name === requested) && existsSync(requested);
  const own = isFile
    ? await readProtocolFile(dirname(requested), basename(requested), model)
    : !requested &&
      model.protocolFolder &&
      (await readProtocolFile(model.protocolFolder, protocolFile, model));
  if (own) {
    const unused =
      own.system && !own.opening.includes('{system}')
        ? '; no system prompt, as its opening has no {system}'
        : '';
    return { protocol: own, reason: `read from ${requested ?? protocolFile}${unused}` };
  }

  const [name, reason] = requested ? [requested, 'chosen by you'] : await detect(model);
  const protocol = await fitted(name, model);
  if (!name.startsWith('visualprm')) return { protocol, reason };
  const { text, source } = model.systemPrompt?.() ?? {
    text: protocol.system,
    source: "VisualPRM's training data",
  };
  return { protocol: { ...protocol, system: text }, reason: `${reason}; system prompt from ${source}` };
}
