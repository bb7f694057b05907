import { cp, mkdir, readFile, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import sqlitePackage from 'better-sqlite3/package.json' with { type: 'json' };
import node20Package from 'better-sqlite3-node20/package.json' with { type: 'json' };
import { findConda, installedTool, installFromCondaForge, installOnce } from '../tools/install';
import { run } from '../tools/programs';
import { hostTarget, type Target } from './targets';

interface Toolchain {
  platform: string;
  prefix: string;
  gcc: number;
}

interface Release {
  /** The package's name in node_modules, which its binary takes too. */
  name: string;
  version: string;
  /** The Node whose headers it is compiled against. */
  node: string;
  flags: string[];
}

const current: Release = {
  name: 'better-sqlite3',
  version: sqlitePackage.version,
  node: '22.22.3',
  flags: [
    ...['-DNAPI_VERSION=10', '-DNAPI_DISABLE_CPP_EXCEPTIONS', '-DNODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS'],
    `-I${resolve('node_modules/node-addon-api')}`,
  ],
};

/** Its binary fits one major of Node only, and its npm package holds none. */
const forNode20: Release = {
  name: 'better-sqlite3-node20',
  version: node20Package.version,
  node: '20.17.0',
  flags: ['-DBUILDING_NODE_EXTENSION', '-DNODE_GYP_MODULE_NAME=better_sqlite3'],
};

const releases = [current, forNode20];

const installNode = ({ node }: Release): Promise<string> =>
  installFromCondaForge(`node-${node}`, [`nodejs=${node}`]);

export const installNode20 = (): Promise<string> => installNode(forNode20);

/** conda-forge's names for the Linux targets. Its compilers for both run on linux-x64. */
const linuxToolchains: Partial<Record<Target, Toolchain>> = {
  'linux-x64': { platform: 'linux-64', prefix: 'x86_64-conda-linux-gnu', gcc: 16 },
  'linux-arm64': { platform: 'linux-aarch64', prefix: 'aarch64-conda-linux-gnu', gcc: 15 },
};

const portableBuild = ({ version }: Release, target: Target): string =>
  `better-sqlite3-${version}-${target}-glibc-2.28`;

/** Follows better-sqlite3's binding.gyp, with the C++ library linked in because RHEL 8's is too old. */
async function compile(
  folder: string,
  release: Release,
  { platform, prefix, gcc }: Toolchain,
): Promise<void> {
  const source = resolve('node_modules', release.name);
  const node = await installNode(release);
  const toolchain = await installFromCondaForge(`gcc-${platform}-glibc-2.28`, [
    `gxx_impl_${platform}=${gcc}`,
    `sysroot_${platform}=2.28`,
  ]);
  const compiler = (name: string, args: string[]): Promise<void> =>
    run(join(toolchain, 'bin', `${prefix}-${name}`), ['-O2', '-fPIC', '-pthread', ...args], {
      cwd: folder,
    });
  const options =
    (await readFile(join(source, 'deps/defines.gypi'), 'utf8')).match(/(?<=')[A-Z][^']*/g) ?? [];
  const common = [
    '-c',
    '-w',
    '-DNDEBUG',
    '-D_FILE_OFFSET_BITS=64',
    '-fvisibility=hidden',
    `-I${source}/deps/sqlite3`,
  ];
  await mkdir(folder);
  await Promise.all([
    compiler('gcc', [
      ...common,
      '-std=c99',
      ...options.map((name) => `-D${name}`),
      `${source}/deps/sqlite3/sqlite3.c`,
    ]),
    compiler('g++', [
      ...common,
      ...['-std=c++20', '-fno-exceptions', '-fno-rtti', `-I${node}/include/node`],
      ...release.flags,
      `${source}/src/better_sqlite3.cpp`,
    ]),
  ]);
  const objects = ['better_sqlite3.o', 'sqlite3.o'];
  await compiler('g++', [
    // conda's own specs would record the toolchain's folder as a place to look for libraries.
    '-specs=builtin.specs',
    ...['-shared', '-s', '-static-libstdc++', '-static-libgcc', '-Wl,-Bsymbolic', '-Wl,--exclude-libs,ALL'],
    ...[...objects, '-ldl', '-o', 'binding.node'],
  ]);
  for (const object of objects) await rm(join(folder, object));
}

/** better-sqlite3's own Linux binaries need Node 22 and glibc 2.34, which RHEL 8 and Ubuntu 20.04 lack. */
export async function buildPortableSqlite(target: Target): Promise<boolean> {
  const toolchain = linuxToolchains[target];
  if (!toolchain) return false;
  if (releases.every((release) => installedTool(portableBuild(release, target)))) return true;
  if (![target, 'linux-x64'].includes(hostTarget()) || !findConda()) {
    console.error(
      `Warning: SQLite for ${target} will need glibc 2.34 and Node 22.14. For glibc 2.28 and Node 20, build on linux-x64 with micromamba or conda.`,
    );
    return false;
  }
  for (const release of releases)
    await installOnce(portableBuild(release, target), (folder) => compile(folder, release, toolchain));
  return true;
}

export function hostNeedsPortableSqlite(): boolean {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return Number(header.glibcVersionRuntime?.split('.')[1]) < 34;
}

export async function placeSqlite(target: Target, dist: string): Promise<void> {
  const place = (binary: string, { name }: Release): Promise<void> =>
    cp(binary, join(dist, `native/${name}-${target}.node`));
  await place(`node_modules/${current.name}/prebuilds/${target}.node`, current);
  for (const release of releases) {
    const portable = installedTool(portableBuild(release, target));
    if (portable) await place(join(portable, 'binding.node'), release);
  }
}
