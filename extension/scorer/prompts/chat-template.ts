import { Template } from '@huggingface/jinja';
import { z } from 'zod';
import { messageOf, UserError } from '../../domain/errors';
import { chatTemplateFiles, readJson, readText, type Checkpoint } from '../checkpoint/checkpoint-files';
import type { RenderChat } from './chat-format';

const templateSchema = z.object({
  chat_template: z
    .union([
      z.string(),
      z
        .array(z.object({ name: z.string(), template: z.string() }))
        .transform((named) => named.find(({ name }) => name === 'default')?.template),
    ])
    .nullish(),
});

function templateIn(folder: string): string | undefined {
  return (
    // Python reads text with universal newlines.
    readText(folder, chatTemplateFiles.jinja)?.replace(/\r\n/g, '\n') ??
    readJson(folder, chatTemplateFiles.json, templateSchema)?.chat_template ??
    readJson(folder, 'tokenizer_config.json', templateSchema)?.chat_template ??
    undefined
  );
}

/** Undefined where the checkpoint has no chat template. `specialTokens` are `bos_token` and the like. */
export function chatRenderer({ folder, base }: Checkpoint, specialTokens: object): RenderChat | undefined {
  // With today's date in the prompt, each day would have its own score set.
  const source = (templateIn(folder) ?? (base && templateIn(base)))?.replace(
    /strftime_now\([^)]*\)/g,
    '"26 Jul 2024"',
  );
  if (!source) return undefined;
  const render = (messages: object[]): string => {
    try {
      return new Template(source).render({
        ...specialTokens,
        messages,
        add_generation_prompt: true,
        enable_thinking: false,
      });
    } catch (error) {
      throw new UserError(
        `The checkpoint's chat template failed: ${messageOf(error)}. Write a protocol file for it.`,
      );
    }
  };
  // As in vLLM: a template that loops over a turn's content wants it as a list of parts.
  const wantsParts = /\bfor\s+\w+\s+in\s+\(?\w+(\.content|\[['"]content['"]\])/.test(source);
  return (turns) =>
    render(
      turns.map(({ role, content: text }) => ({
        role,
        content: wantsParts ? [{ type: 'text', text }] : text,
      })),
    );
}
