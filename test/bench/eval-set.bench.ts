import { corpus } from './support/corpus';
import { medianRun, printTable, scratchFolder, timeCli } from './support/measure';

const training = await corpus('full');
const elsewhere = await corpus('small');
const team = ['--name', 'bench', '--annotators', 'a,b,c', '--size', '3000', '--json'];
const plans = {
  'Draw 3,000 from the corpus': [training.folder, ...team],
  'The same, and check against it': [training.folder, ...team, '--against', training.folder],
  'Check 1,000 others against it': [elsewhere.folder, ...team, '--against', training.folder],
};

const rows = [];
for (const [work, args] of Object.entries(plans)) {
  const cache = scratchFolder();
  const first = await timeCli(['evalset', 'plan', ...args], { cache });
  const later = await medianRun(() => timeCli(['evalset', 'plan', ...args], { cache }));
  rows.push({
    Work: work,
    Drawn: JSON.parse(first.stdout).rollouts,
    'Empty cache (s)': first.seconds,
    'Indexed (s)': later.seconds,
    'Peak (MB)': first.peakMb,
  });
}
printTable(`Planning against ${training.rollouts} rollouts`, rows);
