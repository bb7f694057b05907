import type { Command } from 'commander';
import { rolloutId } from '../../corpus/identity';
import { formatCount, plural } from '../../domain/wording';
import { inContext } from '../context';
import { numberOption, subcommand, withImagesOption, type CommonOptions } from '../options';
import { print, textTable } from '../output';
import { scoresOption, type ScoresOption } from '../score-options';

export function addListCommand(program: Command): void {
  withImagesOption(
    subcommand(program, 'list <paths...>', 'count the rollouts that match a filter, and show the first'),
  )
    .option('--where <filter>', 'a filter, as in the editor', '')
    .addOption(scoresOption('the score set that --where reads'))
    .option('--limit <count>', 'how many to show', numberOption(0, Infinity, { whole: true }), 20)
    .action((paths: string[], options: CommonOptions & ScoresOption & { where: string; limit: number }) =>
      inContext(options, async ({ open, job, workbench }) => {
        const dataset = await open(paths, options.scores);
        const { corpus } = dataset;
        const { rows } = await (
          await import('../../app/filter/evaluate')
        ).evaluateFilter(dataset, options.where, job);
        const rollouts = Array.from(rows.subarray(0, options.limit), (row) => ({
          id: rolloutId(corpus.read(row)),
          source: corpus.sourceOf(row),
          line: corpus.columns.line[row],
          steps: corpus.columns.steps[row],
          bis: corpus.bis(row, workbench.settings.alpha),
        }));
        const table = rollouts.map(({ id, source, line, steps, bis }) => [
          source,
          `${line}`,
          `${steps}`,
          Number.isNaN(bis) ? '–' : bis.toFixed(4),
          id,
        ]);
        const heading = `${formatCount(rows.length)} of ${plural(corpus.rowCount, 'rollout')} match.`;
        const text =
          table.length > 0
            ? `${heading}\n${textTable([['source', 'line', 'steps', 'BIS', 'id'], ...table])}`
            : heading;
        print(options, { matches: rows.length, total: corpus.rowCount, rollouts }, text);
      }),
    );
}
