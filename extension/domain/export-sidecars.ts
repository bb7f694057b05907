import type { ExportFormat } from './export-options';

export const manifestKind = 'prm-lens export';

/** The files that go beside an export. Only the formats that InternVL's trainer reads have a meta file. */
export function sidecarsOf(out: string, format: ExportFormat): { manifest: string; meta?: string } {
  const stem = out.replace(/\.jsonl$/, '');
  const trained = format === 'prm' || format === 'conversations';
  return { manifest: `${stem}.manifest.json`, meta: trained ? `${stem}.meta.json` : undefined };
}
