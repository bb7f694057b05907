// The short loop while writing a feature: npm run journey -- [--vsix] FILE [VITEST OPTION…]
import { buildAll } from './packaging/bundle';
import { hostTarget } from './packaging/targets';
import { runDependency } from './tools/programs';
import { copyBuild, installVsix } from './tools/extensions-folder';

const args = process.argv.slice(2);

await buildAll();
if (args.includes('--vsix')) {
  const { writeVsix } = await import('./packaging/vsix');
  await installVsix(await writeVsix(hostTarget()));
} else {
  await copyBuild();
}
const filters = args.filter((word) => word !== '--vsix');
await runDependency('vitest', ['run', '--project', 'journeys', ...filters]).catch(() => process.exit(1));
