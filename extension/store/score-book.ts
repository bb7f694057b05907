import type { RolloutId } from '../domain/rollout';
import { replacedBy } from '../domain/score-results';
import type { ListedScoreSet, RolloutScores, ScoreResult, ScoreSet } from '../domain/score-set';
import { distinctNames } from '../domain/score-set-names';
import type { DatabaseFile } from './database-file';

interface SetRow extends Omit<ScoreSet, 'meaning'> {
  id: number;
  meaning: string | null;
  created: string | null;
  origin: string | null;
}
type ResultRow = { seq: number; images: string; scores: string | null; error: string | null };

function setOf({ key, name, kind, meaning }: SetRow): ScoreSet {
  return { key, name, kind, meaning: meaning ?? undefined };
}

function resultOf({ seq, images, scores, error }: ResultRow): ScoreResult & { seq: number } {
  const imageDigest = images || undefined;
  return scores === null
    ? { seq, imageDigest, error: error ?? '' }
    : { seq, imageDigest, scores: JSON.parse(scores) as number[] };
}

/** Model scores, by score set and rollout. */
export class ScoreBook {
  constructor(private readonly file: DatabaseFile) {}

  /** Newest first, and no two with the same name. */
  sets(): ScoreSet[] {
    return this.setRows().map(setOf);
  }

  /** This reads every score, to count them. */
  listSets(): ListedScoreSet[] {
    const query = 'SELECT score_set, count(DISTINCT rollout) FROM scores WHERE scores NOT NULL GROUP BY 1';
    const counts = new Map(
      this.file.read((database) => database.prepare<[], [number, number]>(query).raw().all()),
    );
    return this.setRows().map((row) => ({
      ...setOf(row),
      created: row.created ?? undefined,
      origin: row.origin ?? undefined,
      rollouts: counts.get(row.id) ?? 0,
    }));
  }

  /** Differs once any process has deleted the set, even if it has been made again under the same key. */
  createdAt(key: string): string | null | undefined {
    return this.setRows().find((row) => row.key === key)?.created;
  }

  /** Differs whenever any process stores scores, or deletes or renames a set. */
  revision(): string {
    const last = this.file.read((database) => database.prepare('SELECT max(seq) FROM scores').pluck().get());
    return JSON.stringify([last ?? 0, this.setRows()]);
  }

  /** A set that exists keeps its name, which the user may have changed. */
  save(set: ScoreSet, results: Iterable<RolloutScores>, origin?: string): void {
    this.file.write((database) => {
      const id = database
        .prepare(
          `INSERT INTO score_sets (key, name, kind, meaning, created, origin) VALUES (?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET origin = coalesce(excluded.origin, origin) RETURNING id`,
        )
        .pluck()
        .get(set.key, set.name, set.kind, set.meaning ?? null, new Date().toISOString(), origin ?? null);
      const earlier = database.prepare<[unknown, string], ResultRow>(
        'SELECT * FROM scores WHERE score_set = ? AND rollout = ?',
      );
      const remove = database.prepare('DELETE FROM scores WHERE seq = ?');
      const insert = database.prepare(
        'INSERT INTO scores (score_set, rollout, images, scores, error) VALUES (?, ?, ?, ?, ?)',
      );
      for (const result of results) {
        const { rollout, imageDigest = '', scores, error = null } = result;
        const replaced = replacedBy(result, earlier.all(id, rollout).map(resultOf));
        if (!replaced) continue;
        for (const { seq } of replaced) remove.run(seq);
        insert.run(id, rollout, imageDigest, scores ? JSON.stringify(scores) : null, error);
      }
    });
  }

  rename(key: string, name: string): void {
    this.file.write((database) =>
      database.prepare('UPDATE score_sets SET name = ? WHERE key = ?').run(name, key),
    );
  }

  remove(key: string): void {
    this.file.write((database) => {
      database
        .prepare('DELETE FROM scores WHERE score_set = (SELECT id FROM score_sets WHERE key = ?)')
        .run(key);
      database.prepare('DELETE FROM score_sets WHERE key = ?').run(key);
    });
  }

  /** What each score set says of one rollout, oldest result first. */
  scoresOf(rollout: RolloutId): { set: ScoreSet; results: ScoreResult[] }[] {
    const query = 'SELECT * FROM scores WHERE rollout = ? ORDER BY seq';
    const rows = this.file.read((database) =>
      database
        .prepare<[string], ResultRow & { score_set: number }>(query)
        .all(rollout)
        .map((row) => ({ setId: row.score_set, result: resultOf(row) })),
    );
    if (!rows?.length) return [];
    return this.setRows()
      .map((set) => ({
        set: setOf(set),
        results: rows.filter((row) => row.setId === set.id).map((row) => row.result),
      }))
      .filter(({ results }) => results.length > 0);
  }

  /** A set's results that were stored after `seq`, in order. Paging keeps the file unlocked for a running scorer. */
  page(key: string, seq: number): ({ seq: number } & RolloutScores)[] {
    const query = `SELECT seq, rollout, images, scores, error FROM scores
      WHERE seq > ? AND score_set = (SELECT id FROM score_sets WHERE key = ?) ORDER BY seq LIMIT 5000`;
    const rows = this.file.read((database) =>
      database
        .prepare<[number, string], ResultRow & { rollout: RolloutId }>(query)
        .all(seq, key)
        .map((row) => ({ rollout: row.rollout, ...resultOf(row) })),
    );
    return rows ?? [];
  }

  private setRows(): SetRow[] {
    const query = 'SELECT * FROM score_sets ORDER BY id DESC';
    const rows = this.file.read((database) => database.prepare<[], SetRow>(query).all()) ?? [];
    const names = distinctNames(rows.map((row) => ({ ...row, origin: row.origin ?? undefined })));
    return rows.map((row, at) => ({ ...row, name: names[at] }));
  }
}
