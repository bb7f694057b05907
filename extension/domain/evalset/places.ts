const inSet =
  /[\\/]\.prm-lens[\\/]eval-sets[\\/][^\\/]+[\\/](?:(annotators[\\/][^\\/]+)|[^\\/]+\.rollouts)\.jsonl$/;

/** Whose editor it is, where these paths are a file of an eval set. */
export function roleAt(paths: readonly string[]): 'lead' | 'annotator' | undefined {
  const match = paths.length === 1 ? inSet.exec(paths[0]) : null;
  return match ? (match[1] ? 'annotator' : 'lead') : undefined;
}
