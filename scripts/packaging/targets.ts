export const targets = [
  'linux-x64',
  'linux-arm64',
  'darwin-arm64',
  'darwin-x64',
  'win32-x64',
  'win32-arm64',
] as const;

export type Target = (typeof targets)[number];

export function parseTarget(name: string): Target {
  const target = targets.find((known) => known === name);
  if (!target) throw new Error(`There is no package for ${name}. The targets are ${targets.join(', ')}.`);
  return target;
}

export const hostTarget = (): Target => parseTarget(`${process.platform}-${process.arch}`);

/** onnxruntime has no build for Intel Macs. */
export const scoresLocally = (target: Target): boolean => target !== 'darwin-x64';
