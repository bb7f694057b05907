import * as vscode from 'vscode';
import { z } from 'zod';
import { describeAttaching, describeMoves } from '../../domain/label-wording';
import { describeCorrections } from '../../domain/review/corrections';
import type { review } from '../../manifest/review';
import { answered, plainText } from '../feedback';
import { askOutputFile } from '../file-dialogs';
import type { Commands } from '../host';
import { pickValue } from '../prompts';
import { showSighted } from './show-sighted';

export const reviewCommands: Commands<typeof review> = {
  reviewLowMc: async ({ editors }) => (await editors.require()).show({ tab: 'review', argument: {} }),
  showNoise: showSighted({ tab: 'noise' }),

  async deleteQueue({ engine }, argument) {
    const { id, name, kind } = z
      .object({ id: z.string(), name: z.string(), kind: z.string() })
      .parse(argument);
    const detail =
      kind === 'estimate' ? 'Its labels stay, but no longer count in the Noise tab.' : 'Its labels stay.';
    answered(await vscode.window.showWarningMessage(`Delete ${name}?`, { modal: true, detail }, 'Delete'));
    await engine.call('review.delete', { queue: id });
  },

  async attachLabels({ editors }) {
    const editor = await editors.require();
    const plan = await editor.run('Comparing rollouts', 'labels.planAttaching', {});
    if (plan.moves.length === 0)
      return void vscode.window.showInformationMessage(describeAttaching(plan, false));
    const detail = [...describeMoves(plan), '', 'Attach them only if the images are the same.'].join('\n');
    answered(
      await vscode.window.showInformationMessage(
        describeAttaching(plan, false),
        { modal: true, detail: plainText(detail) },
        'Attach',
      ),
    );
    const done = await editor.run('Attaching labels', 'labels.attach', { moves: plan.moves });
    void vscode.window.showInformationMessage(describeAttaching(done, true));
  },

  async chooseCorrectionRule({ engine }) {
    const neutral = await pickValue('A step that humans call neutral…', [
      { value: 'keep', label: 'Keeps its MC score' },
      { value: 'positive', label: 'Counts as positive' },
      { value: 'negative', label: 'Counts as negative' },
    ]);
    const annotators = await engine.call('labels.annotators', {});
    const by = await pickValue('Where annotators differ…', [
      { value: 'majority', label: 'The majority decides', description: 'without one, MC stays' },
      { value: 'unanimous', label: 'MC stays', description: 'all must agree' },
      ...annotators.map(({ name }) => ({ value: name, label: `Only ${name} counts` })),
    ]);
    const settings = vscode.workspace.getConfiguration('prmLens');
    const forAllFolders = vscode.workspace.workspaceFolders === undefined;
    await settings.update('correctNeutral', neutral, forAllFolders);
    await settings.update('correctBy', by, forAllFolders);
    // VS Code may have had this rule all along, and the project a colleague's.
    await engine.call('workspace.chooseCorrectionRule', { correctNeutral: neutral, correctBy: by });
  },

  async exportCorrections({ editors }) {
    const editor = await editors.require();
    const out = await askOutputFile('Export Corrections as a Patch', 'corrections.jsonl');
    const preview = await editor.run('Exporting corrections', 'corrections.export', { out });
    void vscode.window.showInformationMessage(`Wrote the patch. ${describeCorrections(preview)}`);
  },
};
