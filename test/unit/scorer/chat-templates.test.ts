import { Template } from '@huggingface/jinja';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { unwatchedJob } from '../../../extension/domain/job';
import { openModel } from '../../../extension/scorer/model';
import { promptPieces } from '../../../extension/scorer/prompts/prompt-pieces';
import { PromptWriter } from '../../../extension/scorer/prompts/prompt-writer';
import { families } from '../../fixtures/checkpoints/families';
import { writeRandomCheckpoint } from '../../fixtures/checkpoints/random-checkpoint';
import { tempFolder } from '../../support/temp';

const { blueprint } = families.find(({ name }) => name === 'chat')!;

function openWith(template: string, protocolFile?: object) {
  const tokenizerConfig = { chat_template: template, bos_token: '<|endoftext|>' };
  const folder = writeRandomCheckpoint(tempFolder(), { ...blueprint, tokenizerConfig });
  if (protocolFile)
    writeFileSync(
      join(folder, 'prm-lens-protocol.json'),
      JSON.stringify({ formatVersion: 1, ...protocolFile }),
    );
  return openModel(folder, 'model', undefined, unwatchedJob);
}

const templates = {
  'headers, a first token and trimming':
    "{{ bos_token }}{% for m in messages %}<{{ m.role }}>{{ '\\n\\n' + m.content | trim }}<end>{% endfor %}<assistant>{{ '\\n\\n' }}",
  'no system turn':
    "{% for m in messages %}{% if m.role == 'system' %}{{ raise_exception('No system role') }}{% endif %}[{{ m.role }}]{{ m.content }}[/]{% endfor %}[assistant]",
  'a space before the answer':
    "{% for m in messages %}{{ m.role }}: {{ m.content + '\\n' }}{% endfor %}assistant: ",
  'a thinking block for the last answer alone':
    '{% for m in messages %}<{{ m.role }}>{{ m.content }}{% endfor %}<assistant>{% if enable_thinking is false %}<think></think>{% endif %}',
};

test.each(Object.entries(templates))(
  "the judge's prompt is what a template with %s renders",
  async (kind, template) => {
    const { protocol } = await openWith(template);
    const pieces = promptPieces(protocol, 'Which?', ['One.', 'Two.\n'], 0).at(-1)!;
    const lastRead = pieces.findLastIndex((piece) => 'read' in piece);
    const written = pieces
      .slice(0, lastRead)
      .flatMap((piece) => ('read' in piece ? [] : Object.values(piece)));
    const first = '### Question:\nWhich?\n\n### Solution Process:\nOne.';
    const opening =
      kind === 'no system turn'
        ? [{ role: 'user', content: `${protocol.system}\n\n${first}` }]
        : [
            { role: 'system', content: protocol.system },
            { role: 'user', content: first },
          ];
    const messages = [...opening, { role: 'assistant', content: '+' }, { role: 'user', content: 'Two.\n' }];
    expect(written.join('')).toBe(
      new Template(template).render({ messages, bos_token: '<|endoftext|>', enable_thinking: false }),
    );
  },
);

test('a model that always thinks has its block closed before the verdict', async () => {
  const { protocol } = await openWith(
    "{% for m in messages %}<{{ m.role }}>{{ m.content }}{% endfor %}<assistant>{{ '<think>\\n' }}",
  );
  expect(protocol.beforeRead).toBe('<think>\n\n</think>\n\n');
});

test("a system turn that moves to the last turn opens the first, and today's date stays out", async () => {
  const { protocol } = await openWith(
    "{{ strftime_now('%Y') }}{% for m in messages if m.role != 'system' %}[{{ m.role }}]{{ messages[0].content if loop.last and messages[0].role == 'system' }}{{ m.content }}{% endfor %}[assistant]",
  );
  expect(protocol.opening).toMatch(/^26 Jul 2024\[user\]\{system\}\n\n### Question/);
});

test('a template that cannot be used is named, and another protocol still opens the model', async () => {
  await expect(
    openWith('{% for m in messages %}{{ loop.index }}{{ m.content }}{% endfor %}'),
  ).rejects.toThrow('frame every turn alike');
  await expect(openWith('{% for')).rejects.toThrow('chat template failed');
  expect((await openWith('{% for', { extends: 'visualprm' })).protocol.labels).toEqual({ '+': 1, '-': 0 });
});

test("a file that writes its own turns extends the judge in ChatML, and otherwise in the model's template", async () => {
  const template = templates['no system turn'];
  const own = await openWith(template, {
    extends: 'judge',
    nextStep: '<|im_start|>user\n{step}<|im_end|>{read}',
  });
  expect(own.protocol.opening).toMatch(/^<\|im_start\|>system/);
  const trained = await openWith(template, { extends: 'judge', baseline: false, system: 'Judge.' });
  expect(trained.protocol.opening).toMatch(/^\[user\]\{system\}/);
  expect(new PromptWriter(trained).write('Which?', ['a', 'b'], [])[0].reads).toHaveLength(2);
});
