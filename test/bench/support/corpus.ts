import { cp, link, mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { installOnce } from '../../../scripts/tools/install';
import { samplePath } from '../../support/data';
import { sourceLines, type SourcePlan } from './generator';
import { sourceShapes } from './source-shapes';

const fullSize = 565_149;
const imagesASource = 200;

function shapedLikeTheRelease(rollouts: number) {
  let seen = 0;
  return sourceShapes.map(([name, rows, steps, meanScore]) => {
    const before = Math.round((seen * rollouts) / fullSize);
    seen += rows;
    const share = Math.round((seen * rollouts) / fullSize) - before;
    return {
      name,
      rollouts: share,
      meanSteps: steps / rows,
      meanScore,
      sentencesAStep: 2,
      chineseShare: 0.025,
    };
  });
}

const corpora = {
  small: () => shapedLikeTheRelease(1000),
  full: () => shapedLikeTheRelease(fullSize),
  /** 15 GB. */
  huge: () => shapedLikeTheRelease(5_600_000),
  /** One file of long steps, most of them in escaped Chinese. */
  other: () => [
    {
      name: 'long_steps',
      rollouts: 60_000,
      meanSteps: 12,
      meanScore: 0.7,
      sentencesAStep: 8,
      chineseShare: 0.7,
    },
  ],
};

export type CorpusName = keyof typeof corpora;

async function writeSource(root: string, name: string, plan: Omit<SourcePlan, 'image'>) {
  const pictures = await readdir(samplePath('images'));
  const folder = join(root, 'images', name);
  await mkdir(folder, { recursive: true });
  for (let at = 0; at < Math.min(imagesASource, plan.rollouts); at++) {
    const path = join(folder, `${at}.png`);
    if (at < pictures.length) await cp(samplePath('images', pictures[at]), path);
    else await link(join(folder, `${at % pictures.length}.png`), path);
  }
  const path = (at: number) => `"VisualPRM400K-v1.1-Raw/${name}/${at % imagesASource}.png"`;
  const image = (at: number) => (name.startsWith('nlvr2') ? `[${path(at)}, ${path(at + 1)}]` : path(at));
  await writeFile(join(root, 'annotations', `${name}.jsonl`), sourceLines({ ...plan, image }));
}

/** A seeded synthetic corpus, generated on first use. `folder` holds its sources, and `images` lies beside it. */
export async function corpus(name: CorpusName) {
  const sources = corpora[name]().filter(({ rollouts }) => rollouts > 0);
  const root = await installOnce(`corpus/${name}`, async (folder) => {
    await mkdir(join(folder, 'annotations'), { recursive: true });
    for (const [seed, source] of sources.entries())
      await writeSource(folder, source.name, { ...source, seed });
  });
  const folder = join(root, 'annotations');
  return {
    name,
    folder,
    files: sources.map((source) => join(folder, `${source.name}.jsonl`)),
    rollouts: sources.reduce((sum, source) => sum + source.rollouts, 0),
  };
}

export type Corpus = Awaited<ReturnType<typeof corpus>>;

/** The corpora that `npm run bench -- --corpus small,huge` asks for, or else the given ones. */
export async function chosenCorpora(...defaults: CorpusName[]) {
  const chosen: Corpus[] = [];
  for (const name of process.env.PRM_LENS_BENCH_CORPUS?.split(',') ?? defaults) {
    if (!(name in corpora))
      throw new Error(`The corpora are ${Object.keys(corpora).join(', ')}; not ${name}.`);
    chosen.push(await corpus(name as CorpusName));
  }
  return chosen;
}
