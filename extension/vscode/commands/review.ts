import * as vscode from 'vscode';
import { z } from 'zod';
import { UserError } from '../../domain/errors';
import { reportMarkdown } from '../../domain/evaluation/report';
import type { ThresholdRule } from '../../domain/evaluation/thresholds';
import { describeCorrections } from '../../domain/review/corrections';
import { parseFraction } from '../../domain/wording';
import type { review } from '../../manifest/review';
import type { ViewTarget } from '../../protocol/notices';
import { answered } from '../feedback';
import { askFiles, askOutputFile } from '../file-dialogs';
import type { Command, Commands } from '../host';
import { showInputBox, showQuickPick } from '../prompts';

/** These tabs show scores, so blind mode has none of them, and a command must say so. */
function showSighted(target: ViewTarget): Command {
  return async ({ editors }) => {
    const editor = await editors.require();
    if ((await editor.call('dataset.summary', {})).blind)
      throw new UserError('This is hidden in blind mode. Run "PRM Lens: Toggle Blind Mode" first.');
    editor.show(target);
  };
}

async function pick<Value>(
  title: string,
  choices: (vscode.QuickPickItem & { value: Value })[],
): Promise<Value> {
  return answered(await showQuickPick(choices, { title })).value;
}

async function askThreshold(): Promise<ThresholdRule> {
  const rule = await pick('Threshold', [
    { value: 'fixed', label: 'Fixed…' },
    { value: 'cross-validated', label: 'Cross-validated', description: 'tuned on other questions' },
    { value: 'tuned-on-test', label: 'Tuned on test', description: 'as in the BIS paper; it flatters F1' },
  ] as const satisfies unknown[]);
  if (rule !== 'fixed') return rule;
  const validateInput = (text: string): string | undefined =>
    parseFraction(text) >= 0 && parseFraction(text) <= 1 ? undefined : 'Type a number from 0 to 1.';
  const prompt = 'A step is positive at this score or above';
  return parseFraction(answered(await showInputBox({ prompt, value: '0.5', validateInput })));
}

export const reviewCommands: Commands<typeof review> = {
  reviewLowMc: async ({ editors }) => (await editors.require()).show({ tab: 'review', argument: {} }),
  showNoise: showSighted({ tab: 'noise' }),
  evaluateModel: showSighted({ tab: 'evaluate' }),

  async deleteQueue({ engine }, argument) {
    const { id, name, kind } = z
      .object({ id: z.string(), name: z.string(), kind: z.string() })
      .parse(argument);
    const detail =
      kind === 'estimate' ? 'Its labels stay, but no longer count in the Noise tab.' : 'Its labels stay.';
    answered(await vscode.window.showWarningMessage(`Delete ${name}?`, { modal: true, detail }, 'Delete'));
    await engine.call('review.delete', { queue: id });
  },

  async chooseCorrectionRule({ engine }) {
    const neutral = await pick('A step that humans call neutral…', [
      { value: 'keep', label: 'Keeps its MC score' },
      { value: 'positive', label: 'Counts as positive' },
      { value: 'negative', label: 'Counts as negative' },
    ]);
    const annotators = await engine.call('labels.annotators', {});
    const by = await pick('Where annotators differ…', [
      { value: 'majority', label: 'The majority decides', description: 'without one, MC stays' },
      { value: 'unanimous', label: 'MC stays', description: 'all must agree' },
      ...annotators.map(({ name }) => ({ value: name, label: `Only ${name} counts` })),
    ]);
    const settings = vscode.workspace.getConfiguration('prmLens');
    const forAllFolders = vscode.workspace.workspaceFolders === undefined;
    await settings.update('correctNeutral', neutral, forAllFolders);
    await settings.update('correctBy', by, forAllFolders);
  },

  async exportCorrections({ editors }) {
    const editor = await editors.require();
    const out = await askOutputFile('Export Corrections as a Patch', 'corrections.jsonl');
    const preview = await editor.run('Exporting corrections', 'corrections.export', { out });
    void vscode.window.showInformationMessage(`Wrote the patch. ${describeCorrections(preview)}`);
  },

  async evaluatePredictions({ engine }) {
    const files = await askFiles('Choose a predictions file, or two to compare');
    if (files.length > 2) throw new UserError('Choose one predictions file, or two to compare.');
    const report = await engine.run('Evaluating', 'evaluate.predictions', {
      files,
      rule: await askThreshold(),
    });
    await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument({ language: 'markdown', content: reportMarkdown(report) }),
    );
  },
};
