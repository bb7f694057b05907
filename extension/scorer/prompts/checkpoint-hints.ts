import { z } from 'zod';
import { UserError } from '../../domain/errors';
import {
  folderWith,
  hintFiles,
  protocolFile,
  readJson,
  readText,
  vocabularyFiles,
  type Checkpoint,
} from '../checkpoint/checkpoint-files';
import type { Architecture } from '../families/architecture';
import { chatRenderer } from './chat-template';
import type { ModelHints } from './protocol-choice';
import systemPrompts from './system-prompts.json';
import { readSpecialTokens, readTokenizerRecipe } from './tokenizer-files';

/** Searched as text, since parsing a whole vocabulary would hold up the editor's thread. */
const tokenLists = ['added_tokens.json', 'tokenizer_config.json', 'tokenizer.json'];

/** VisualPRM's own code takes its system prompt from the checkpoint, so we look where it looks. */
function systemPromptIn(folder: string): ReturnType<NonNullable<ModelHints['systemPrompt']>> {
  const config = readJson(
    folder,
    'config.json',
    z.object({ system_message: z.string().nullish(), template: z.string().nullish() }),
  );
  if (config?.system_message) return { text: config.system_message, source: 'config.json' };
  const template = readText(folder, hintFiles.conversation)
    ?.replace(/^\s*#.*$/gm, '')
    .split('register_conv_template(')
    .find((part) => /\bname=['"]([^'"]+)/.exec(part)?.[1] === (config?.template ?? ''));
  const literal = template && /\bsystem_message=("""|'''|"|')((?:\\.|[^\\])*?)\1\s*,/s.exec(template)?.[2];
  if (literal) {
    const text = literal.replace(/\\([n'"\\])/g, (_, code: string) => (code === 'n' ? '\n' : code));
    return { text, source: hintFiles.conversation };
  }
  // A snapshot may lack conversation.py. Its published text for this template is InternVL's default.
  return config?.template === 'internvl2_5'
    ? { text: systemPrompts.internvl.text, source: "InternVL's template internvl2_5" }
    : undefined;
}

/** What a checkpoint's files say of how it should be asked. */
export function checkpointHints(
  checkpoint: Checkpoint,
  name: string,
  architecture: Architecture,
): ModelHints {
  const { vision, classes } = architecture;
  const weightsFolder = checkpoint.base ?? checkpoint.folder;
  const tokenizerFolder = folderWith(checkpoint, vocabularyFiles);
  const specialTokens = readSpecialTokens(tokenizerFolder);
  return {
    name,
    imageOpening: vision?.brackets[0],
    takesPublishedSizes: vision?.takesPublishedSizes ?? true,
    protocolFolder: folderWith(checkpoint, [protocolFile]),
    firstToken: specialTokens.bos_token,
    renderChat: chatRenderer(checkpoint, specialTokens),
    systemPrompt: () => systemPromptIn(weightsFolder),
    hasPrmToken: () => tokenLists.some((file) => readText(tokenizerFolder, file)?.includes('"<prm>"')),
    joinsSpace(labels) {
      const { vocab } = readTokenizerRecipe(tokenizerFolder).model as { vocab: object };
      return labels.every((label) => `Ġ${label}` in vocab || `▁${label}` in vocab);
    },
    markedProtocol() {
      const byArchitecture = 'detected from its architecture';
      if (architecture.name.endsWith('ForProcessRewardModel')) return ['qwen-math-prm', byArchitecture];
      if (classes === 2) return ['token-classifier', byArchitecture];
      if (classes === 1) throw new UserError('The classifier has one class, whose probability is always 1.');
      if (classes !== undefined) {
        throw new UserError(
          `The classifier has ${classes} classes. Give the worth of each as "labels", in a protocol file that extends token-classifier, and save it as ${protocolFile} in the model's folder.`,
        );
      }
      if (architecture.name === 'InternVLRewardModel') return ['visualprm', byArchitecture];
      return readText(weightsFolder, hintFiles.model)?.includes('def generate_steps_with_soft_score')
        ? ['visualprm', `detected from ${hintFiles.model}`]
        : undefined;
    },
  };
}
