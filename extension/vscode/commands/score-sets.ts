import * as vscode from 'vscode';
import { UserError } from '../../domain/errors';
import { describeScoreExport } from '../../domain/score-export';
import type { ScoreSet } from '../../domain/score-set';
import { scoreSetNameFault } from '../../domain/score-set-names';
import { describeScoreImport } from '../../domain/import-report';
import { plural } from '../../domain/wording';
import type { scoring } from '../../manifest/scoring';
import type { ParamsOf } from '../../protocol/api';
import { answered, plainText } from '../feedback';
import { askFiles, askOutputFile } from '../file-dialogs';
import type { Commands, Host } from '../host';
import { pickValue, showInputBox, showQuickPick } from '../prompts';

type SetCommand = 'importScores' | 'exportScores' | 'renameScores' | 'deleteScores';

const importButtons = { force: 'Replace Them', skipUnmatched: 'Import the Rest' };

async function askName(title: string, value: string): Promise<string> {
  const prompt = "The score set's name";
  return answered(await showInputBox({ title, prompt, value, validateInput: scoreSetNameFault }));
}

async function pickSet({ engine }: Host, title: string): Promise<ScoreSet> {
  const sets = await engine.call('scores.sets', {});
  if (sets.length === 0) throw new UserError('There are no model scores in this project.');
  return pickValue(
    title,
    sets.map((set) => ({
      value: set,
      label: set.name,
      description: [set.kind, plural(set.rollouts, 'rollout'), set.created?.slice(0, 10) ?? [], set.key]
        .flat()
        .join(' · '),
      detail: set.origin,
    })),
  );
}

export const scoreSetCommands: Pick<Commands<typeof scoring>, SetCommand> = {
  async importScores({ editors }) {
    const editor = await editors.require();
    const request: ParamsOf<'scores.import'> = { files: await askFiles('Import Scores') };
    for (;;) {
      const result = await editor.run('Importing scores', 'scores.import', request);
      if ('sets' in result) {
        const partial = result.sets.some(({ elsewhere, skipped }) => elsewhere || skipped);
        const show = partial ? vscode.window.showWarningMessage : vscode.window.showInformationMessage;
        return void show(plainText(describeScoreImport(result)));
      }
      const { option, text } = result;
      if (option === 'name') request.name = await askName('Import Scores', text);
      else {
        answered(await vscode.window.showWarningMessage(text, { modal: true }, importButtons[option]));
        request[option] = true;
      }
    }
  },
  async exportScores({ editors }) {
    const editor = await editors.require();
    const formats = [
      {
        label: 'PRM Lens scores',
        description: 'a line for each scored rollout',
        format: 'jsonl',
        file: 'scores.jsonl',
      },
      {
        label: "The BIS evaluator's predictions",
        description: "in the data set's order",
        format: 'bis-eval',
        file: 'predictions.json',
      },
    ] as const;
    const { format, file } = answered(await showQuickPick(formats, { title: 'Export Scores' }));
    const written = await editor.run('Exporting scores', 'scores.export', {
      format,
      out: await askOutputFile('Export Scores', file),
    });
    void vscode.window.showInformationMessage(plainText(describeScoreExport(written)));
  },
  async renameScores(host) {
    const { key, name } = await pickSet(host, 'Rename Scores');
    await host.engine.call('scores.rename', { key, name: await askName('Rename Scores', name) });
  },
  async deleteScores(host) {
    const { key, name } = await pickSet(host, 'Delete Scores');
    const detail = 'They go for every data set in this project. Labels are not touched.';
    answered(
      await vscode.window.showWarningMessage(
        `Delete the scores of ${name}?`,
        { modal: true, detail },
        'Delete',
      ),
    );
    await host.engine.call('scores.remove', { key });
  },
};
